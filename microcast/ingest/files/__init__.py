"""Station files. The table reader needs polars, which the daemon must not load, so it is imported on first use."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from microcast.ingest.files.forecasts import import_forecasts
    from microcast.ingest.files.run import import_readings

__all__ = ["import_forecasts", "import_readings"]

_MODULES = {"import_forecasts": "forecasts", "import_readings": "run"}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(name)
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
