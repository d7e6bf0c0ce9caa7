from pydantic import Field

from microcast.config.section import Section


class Maximus(Section):
    """Maximus as published."""

    enabled: bool = Field(False, description="Train it too: it is scored, and joins the blend if it earns a weight.")
