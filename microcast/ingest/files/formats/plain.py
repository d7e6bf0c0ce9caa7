"""microcast's own CSV: a time, and variables under their stored names, in metric units."""

from microcast.core.variables import STATION_VARIABLES
from microcast.ingest.files.formats.declaration import Format, names
from microcast.ingest.files.table import Table
from microcast.ingest.files.vocabulary import plain

_VARIABLES = {plain(variable): variable for variable in STATION_VARIABLES}


def _recognises(table: Table) -> bool:
    """Other programs use these names too, but not with times in UTC."""
    if "time" not in names(table) or not _VARIABLES.keys() & names(table):
        return False
    in_utc = any(cell.endswith(("Z", "+00:00")) for cell in table.cells(names(table).index("time")))
    return in_utc or {*names(table)} <= {"time", "flags", "", *_VARIABLES}


# Codes such as -9999 are stored and flagged like any other value, so that an export comes back whole.
PLAIN = Format(
    "plain CSV",
    _recognises,
    variables=_VARIABLES,
    units=STATION_VARIABLES,
    no_value=(),
    stray_marker=lambda table: {place: "clock" for place, name in enumerate(names(table)) if name == "flags"},
)
