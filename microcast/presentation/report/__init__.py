"""What the owner reads: the forecast, charts and the weekly report."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from microcast.presentation.report.as_json import render_json as render_json
    from microcast.presentation.report.html import render_html as render_html
    from microcast.presentation.report.text import render_text as render_text
    from microcast.presentation.report.weekly import build_report as build_report

_MODULES = {"build_report": "weekly", "render_html": "html", "render_json": "as_json", "render_text": "text"}


def __getattr__(name: str) -> Any:
    """The report needs numpy, which `microcast forecast` should not wait for when it imports this package."""
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
