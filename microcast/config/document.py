"""A config file that explains itself. `python -m microcast.config.document` prints config.example.toml."""

import textwrap
from collections.abc import Iterator, Mapping
from typing import Any, cast

import tomlkit
from pydantic import SecretStr
from pydantic.fields import FieldInfo

from microcast.config.sections import Section
from microcast.config.settings import Settings

_HEADING = """\
# microcast's settings. A key that is commented out shows its default, or an example where it has none.
# The variable MICROCAST_SECTION__KEY overrides a key, as in MICROCAST_DISPLAY__UNITS=imperial.
"""
_FIRST_RARE_TABLE = "forecast"
_RARE_HEADING = (
    "#### Few owners need what follows: it sets how forecasts are made, and the defaults suit most stations.\n"
)


def render(tables: Mapping[str, Mapping[str, Any]]) -> str:
    """Every key with its description. Those that `tables` does not set are commented out."""
    lines = [_HEADING]
    for name, field in Settings.model_fields.items():
        section = cast(type[Section], field.annotation)
        lines += [_RARE_HEADING] * (name == _FIRST_RARE_TABLE)
        lines += _table(name, section.__doc__, section, tables.get(name, {}))
    return "\n".join(lines)


def _table(name: str, about: str | None, section: type[Section], given: Mapping[str, Any]) -> Iterator[str]:
    """A section's own tables are its last fields, as TOML needs."""
    yield from (*_comment(about), f"[{name}]")
    for key, setting in section.model_fields.items():
        if isinstance(setting.annotation, type) and issubclass(setting.annotation, Section):
            yield from _table(f"{name}.{key}", setting.description, setting.annotation, given.get(key, {}))
            continue
        line = tomlkit.dumps({key: given.get(key, _shown_value(setting))}).rstrip()
        yield from (*_comment(setting.description), line if key in given or setting.is_required() else f"# {line}", "")


def _shown_value(setting: FieldInfo) -> Any:
    if setting.examples and (setting.is_required() or setting.default is None):
        return setting.examples[0]
    return "" if setting.default is None or isinstance(setting.default, SecretStr) else setting.default


def _comment(text: str | None) -> Iterator[str]:
    return (f"## {line}" for line in textwrap.wrap(" ".join((text or "").split()), 116))


if __name__ == "__main__":
    print(render({}), end="")
