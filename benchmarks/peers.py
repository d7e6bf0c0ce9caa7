"""microcast beside LightGBM and a neuralforecast LSTM: fitted once, then scored on a real site's last 120 days.

    python -m benchmarks.peers PYTHON

The peers are no dependencies of microcast. PYTHON is one that has lightgbm, neuralforecast and microcast.
"""

import sys
import tempfile
from pathlib import Path

from benchmarks.homes import site_home
from benchmarks.measure import measure, print_table
from microcast.core.times import DAY, floor_hour, iso
from microcast.store.database import reading
from microcast.store.readings import readings_span

FORECASTERS = {"microcast": "microcast", "lightgbm": "LightGBM", "neuralforecast": "neuralforecast LSTM"}


def compare(peer_python: str) -> None:
    rows = []
    for site in ("trento", "new_york"):
        with tempfile.TemporaryDirectory() as folder:
            home = site_home(Path(folder), site)
            with reading(home) as db:
                split = iso(floor_hour(readings_span(db)[1] - 120 * DAY))
            for name, label in FORECASTERS.items():
                command = [sys.executable if name == "microcast" else peer_python, "-m", "benchmarks.peer", name]
                fitting, *ones, scoring = (
                    measure([*command, step, split], home.data) for step in ("fit", "one", "one", "all")
                )
                rows.append([site, label, scoring.output.split()[-1], fitting, min(ones)])
    print_table(["Site", "Forecaster", "Error ratio", "Fitting", "One new forecast"], rows)


if __name__ == "__main__":
    compare(sys.argv[1])
