from datetime import date
from typing import Literal

from pydantic import Field

from microcast.config.section import Section


class Training(Section):
    """How the 12-hour forecast learns."""

    method: Literal["blend", "maximus"] = Field(
        "blend", description="What is issued: the blend, or Maximus as published, alone."
    )
    history_from: date | None = Field(
        None, examples=[date(2026, 4, 1)], description="If the station was moved: learn only from this day on."
    )
