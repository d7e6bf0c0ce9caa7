from typing import Literal, get_origin

from pydantic import BaseModel, ConfigDict, ValidationInfo, field_validator


class Section(BaseModel):
    """A table of the config. Each field's description becomes its comment in config.example.toml."""

    # Errors hide the input because it may be a key.
    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        hide_input_in_errors=True,
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
        defer_build=True,
    )

    @field_validator("*", mode="before")
    @classmethod
    def _choices_in_any_case(cls, value: object, info: ValidationInfo) -> object:
        is_choice = get_origin(cls.model_fields[info.field_name or ""].annotation) is Literal
        return value.lower() if is_choice and isinstance(value, str) else value
