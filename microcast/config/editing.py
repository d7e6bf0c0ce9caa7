"""Changing settings in the owner's config, leaving the rest of the file as they wrote it."""

import re
import stat
from collections.abc import Mapping, Sequence
from typing import Any

import tomlkit

from microcast.config.settings import load_settings, parse_settings
from microcast.core.files import write_atomically
from microcast.core.home import Home


def update_config(home: Home, table: Sequence[str], values: Mapping[str, Any]) -> None:
    """Comments, the file's mode and a link to it are kept. Nothing is written unless the result is a valid config."""
    load_settings(home)  # The owner may have edited it meanwhile, and this says what is wrong.
    path = home.config.resolve()
    text = path.read_text(encoding="utf-8-sig")
    for key in values:
        text = _with_place_for(text, table, key)
    document = tomlkit.parse(text)
    place: Any = document
    for name in table:
        if name not in place:
            place[name] = {}
        place = place[name]
    place.update(values)
    text = tomlkit.dumps(document)
    parse_settings(tomlkit.parse(text).unwrap())
    mode = stat.S_IMODE(path.stat().st_mode)
    write_atomically(path, text.encode())
    path.chmod(mode)


def _with_place_for(text: str, table: Sequence[str], key: str) -> str:
    """Put an unset key below its commented-out default. tomlkit would add it below the next table's heading comment."""
    body = re.search(rf"^\[{re.escape('.'.join(table))}\].*\n(?:(?!\[).*\n)*", text, re.MULTILINE)
    if not body or key in tomlkit.parse(body[0].partition("\n")[2]):
        return text
    return text.replace(
        body[0], re.sub(rf"^# {key} = .*\n", rf"\g<0>{key} = 0\n", body[0], count=1, flags=re.MULTILINE)
    )
