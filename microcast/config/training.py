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
    steps: int = Field(700, ge=20, le=5000, description="Steps in which each LSTM is tuned; fewer with little history.")
    learning_rate: float = Field(0.006, gt=0, le=0.1, description="The highest step size in that tuning.")
    input_noise: float = Field(0.1, ge=0, le=1, description="Noise added to the inputs, against overfitting.")
