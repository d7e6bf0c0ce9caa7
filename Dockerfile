FROM python:3.11-slim AS build
ENV PIP_NO_CACHE_DIR=1 PATH=/opt/microcast/bin:$PATH
RUN python -m venv /opt/microcast
# PyPI's torch brings gigabytes of GPU libraries, which microcast never uses.
RUN pip install --no-deps --index-url https://download.pytorch.org/whl/cpu torch==2.13.0
WORKDIR /source
COPY . .
RUN pip install --constraint constraints.txt .

FROM python:3.11-slim
# nano is for editing the config inside its volume.
RUN apt-get update && apt-get install --yes --no-install-recommends nano && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 1000 microcast && install -d -m 700 -o microcast -g microcast /data
COPY --from=build /opt/microcast /opt/microcast
ENV PATH=/opt/microcast/bin:$PATH MICROCAST_HOME=/data
USER microcast
VOLUME /data
# Docker knows only the exit codes 0 and 1.
HEALTHCHECK --interval=5m --timeout=1m --start-period=10m CMD microcast status || exit 1
ENTRYPOINT ["microcast"]
CMD ["daemon", "start", "--foreground"]
