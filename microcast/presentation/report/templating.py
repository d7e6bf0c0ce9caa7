"""The templates of the report and of the page for a phone."""

import math
from functools import cache
from typing import TYPE_CHECKING

from microcast.presentation.charts.plot import value_ticks

if TYPE_CHECKING:
    import jinja2


def render_template(name: str, **values: object) -> str:
    """One of the templates, which may use the charts' macros."""
    return templates().get_template(name).render(values, value_ticks=value_ticks, isfinite=math.isfinite)


@cache
def templates() -> "jinja2.Environment":
    """It is kept, since compiling a template takes longer than filling it."""
    import jinja2  # The other formats start sooner without it.

    return jinja2.Environment(
        loader=jinja2.PackageLoader("microcast.presentation.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
