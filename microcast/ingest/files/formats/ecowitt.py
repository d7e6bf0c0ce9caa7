"""Ecowitt and its rebrands: the console's SD card, and the workbook from ecowitt.net."""

from microcast.ingest.files.formats.declaration import Format, has
from microcast.ingest.files.table import Table
from microcast.ingest.files.vocabulary import tags


def _has_groups(table: Table) -> bool:
    return any(column.group.casefold() in ("solar and uvi", "rainfall", "rainfall piezo") for column in table.columns)


def _is_sd_card(table: Table) -> bool:
    """The console writes its own language, but always these columns first."""
    first = [tags(column.name) for column in table.columns[1:4]]
    wanted = [{"indoor", "temperature"}, {"indoor", "humidity"}, {"outdoor", "temperature"}]
    return has("uv")(table) and len(first) == 3 and all(map(set.issubset, wanted, first))


ECOWITT_WEB = Format("Ecowitt web export", _has_groups)
ECOWITT_SD = Format("Ecowitt SD card", _is_sd_card)
