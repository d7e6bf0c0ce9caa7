"""The CSV export of weathercloud.net, with long names in the owner's language or with short ones."""

import re

from microcast.ingest.files.formats.declaration import Format
from microcast.ingest.files.table import Table


def _names_its_zone(table: Table) -> bool:
    return any(re.fullmatch(r"[\w ]+ \((\w+/[\w/-]+|UTC)\)", column.name) for column in table.columns)


WEATHERCLOUD = Format("Weathercloud", lambda table: _names_its_zone(table) and len(table.columns) > 8, daily_rain=True)
