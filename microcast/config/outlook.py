from pydantic import Field

from microcast.config.section import Section


class Outlook(Section):
    """Tomorrow, 15 days and 12 months."""

    enabled: bool = Field(True, description="Let the daemon refresh the outlooks daily.")
