from pydantic import Field, SecretStr

from microcast.config.section import Section


class Station(Section):
    """Where readings come from."""

    source: str = Field("none", description="The station's service, or none to work from imported files.")
    base_url: str = Field("", description="Send the service's requests to this host instead.")
    poll_minutes: int = Field(5, ge=1, le=60, description="How often the daemon asks for new readings.")
    api_key: SecretStr = Field(SecretStr(""), description="The service's key or token.")
    device: str = Field("", description="Which of the account's devices to read.")
    listen: str = Field("", description="For push: the HOST:PORT on which uploads are received.")
    passkey: SecretStr = Field(SecretStr(""), description="For push: the console's key.")
