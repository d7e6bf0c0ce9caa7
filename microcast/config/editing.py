"""Changing settings in the owner's config, leaving the rest of the file as they wrote it."""

import stat
from collections.abc import Mapping, Sequence
from typing import Any

import tomlkit

from microcast.config.settings import load_settings, parse_settings
from microcast.files import write_atomically
from microcast.home import Home


def update_config(home: Home, table: Sequence[str], values: Mapping[str, Any]) -> None:
    """Comments, the file's mode and a link to it are kept. Nothing is written unless the result is a valid config."""
    load_settings(home)  # The owner may have edited it meanwhile, and this says what is wrong.
    path = home.config.resolve()
    document = tomlkit.parse(path.read_text(encoding="utf-8-sig"))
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
