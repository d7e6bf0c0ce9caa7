from pydantic import Field, SecretStr

from microcast.config.section import Section


class Alerts(Section):
    """Messages about frost, heat and a silent station."""

    urls: tuple[SecretStr, ...] = Field((), description="Apprise URLs to send to.")


class Mqtt(Section):
    """Home Assistant, through MQTT discovery."""

    host: str = Field("", description="The broker. Empty turns MQTT off.")


class Api(Section):
    """A read-only JSON endpoint."""

    enabled: bool = Field(False, description="Serve it while the daemon runs.")


class Backup(Section):
    """Automatic copies of the database."""

    keep: int = Field(7, ge=1, description="How many to keep.")
