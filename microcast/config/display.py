from typing import Literal

from pydantic import Field

from microcast.config.section import Section


class Display(Section):
    """How figures are shown. Stored and exported data is always metric."""

    units: Literal["metric", "imperial"] = Field("metric", description="metric or imperial.")
    theme: Literal["dark", "light"] = Field("dark", description="The app's colours: dark or light.")
