from typing import Literal
from zoneinfo import ZoneInfo

from pydantic import Field

from microcast.config.section import Section


class SiteSettings(Section):
    """Where the station stands."""

    name: str = Field("My station", max_length=100, description="Shown in the app and in reports.")
    latitude: float = Field(ge=-90, le=90, examples=[46.6], description="Degrees north.")
    longitude: float = Field(ge=-180, le=180, examples=[15.88], description="Degrees east.")
    elevation: float = Field(ge=-500, le=9000, examples=[291], description="Metres above sea level.")
    timezone: ZoneInfo = Field(
        examples=["Europe/Ljubljana"], description="For display, and for files and clouds that use local time."
    )
    simulated: bool = Field(False, description="Label everything as simulated. The demo sets this.")
    credit: str = Field("", description="A credit for the readings, shown beside that for the weather model.")


class DisplaySettings(Section):
    """How figures are shown. Stored and exported data is always metric."""

    units: Literal["metric", "imperial"] = Field("metric", description="metric or imperial.")
    theme: Literal["dark", "light"] = Field("dark", description="The app's colours: dark or light.")
