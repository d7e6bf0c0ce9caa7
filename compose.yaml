# See docs/service.md. The health check is the image's own: `microcast status`.
services:
  microcast:
    build: .
    init: true
    restart: unless-stopped
    volumes:
      - data:/data
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    logging:
      driver: local # Rotated, unlike Docker's default.
    # ports:
    #   - "8087:8087" # A console's uploads, with [station] listen = "0.0.0.0:8087".
    #   - "127.0.0.1:8642:8642" # The JSON endpoint, with [api] host = "0.0.0.0".

volumes:
  data:
