from pydantic import BaseModel, ConfigDict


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
