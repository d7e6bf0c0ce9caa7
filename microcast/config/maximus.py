from typing import Literal

from pydantic import Field, field_validator

from microcast.config.section import Section


class Maximus(Section):
    """Maximus as published. The defaults are the paper's best run with all features."""

    enabled: bool = Field(False, description="Train it too: it is scored, and joins the blend if it earns a weight.")
    source: Literal["reanalysis", "station"] = Field(
        "reanalysis", description="What it learns from: reanalysis (CERRA, or ERA5 outside Europe) or station."
    )
    years: int = Field(1, ge=1, le=10, description="How many years of that it learns from.")
    generation: int = Field(4, ge=1, le=4, description="1 to 4: it reads 6, 9, 11 or 21 variables.")
    configuration: int = Field(2, ge=1, le=9, description="1 to 9: the paper's layer sizes and dropouts.")
    window: int = Field(24, description="12 or 24: how many hours of each variable it reads.")
    epochs: int = Field(500, ge=1, le=1000, description="The most passes over the data.")
    patience: int = Field(10, ge=1, le=1000, description="Stop after this many passes without improvement.")
    batch_size: int = Field(32, ge=4, le=1024, description="Windows in each step of training.")
    learning_rate: float = Field(0.001, gt=0, le=0.1, description="At the start; halved whenever progress stalls.")

    @field_validator("window")
    @classmethod
    def _is_published(cls, window: int) -> int:
        if window not in (12, 24):
            raise ValueError("should be 12 or 24")
        return window
