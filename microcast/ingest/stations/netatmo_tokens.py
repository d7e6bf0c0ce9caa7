"""Netatmo's tokens. A refresh spends the old pair, so the new one is on disk before anything else happens."""

import hashlib
import time
from typing import Any

from filelock import FileLock
from pydantic import BaseModel, ValidationError

from microcast.core.files import write_atomically
from microcast.ingest.stations.cloud import Cloud


class Tokens(BaseModel):
    refresh: str
    access: str = ""
    expires_at: float = 0


def access_token(cloud: Cloud, *, refused: str = "") -> str:
    """One that should work. The lock keeps the daemon and a command from both spending the same refresh token."""
    first = cloud.config.refresh_token.get_secret_value()
    # Named after the configured token, so that pasting a new one starts afresh.
    path = cloud.home.state / f"netatmo-{hashlib.sha256(first.encode()).hexdigest()[:16]}.json"
    with FileLock(path.with_suffix(".lock")):
        try:
            tokens = Tokens.model_validate_json(path.read_bytes())
        except (FileNotFoundError, ValidationError):
            tokens = Tokens(refresh=first)
        if tokens.access == refused or time.time() > tokens.expires_at - 300:
            granted = _refresh(cloud, tokens.refresh)
            successor = Tokens(refresh=granted["refresh_token"])
            write_atomically(path, successor.model_dump_json().encode())
            expires_at = time.time() + granted.get("expires_in", 10_800)
            tokens = Tokens(refresh=successor.refresh, access=granted["access_token"], expires_at=expires_at)
            write_atomically(path, tokens.model_dump_json().encode())
        return tokens.access


def _refresh(cloud: Cloud, token: str) -> Any:
    # This writes a file, so a full disk stops the refresh before the token is spent.
    cloud.limiter.take()
    form = {
        "grant_type": "refresh_token",
        "refresh_token": token,
        "client_id": cloud.config.client_id.get_secret_value(),
        "client_secret": cloud.config.client_secret.get_secret_value(),
    }
    reply = cloud.client.request("/oauth2/token", form=form)
    if reply.status_code == 400:
        spent = b"invalid_grant" in reply.content
        raise cloud.rejected("the refresh token, which works only once" if spent else "the client ID or secret")
    return cloud.client.json(cloud.client.check(reply))
