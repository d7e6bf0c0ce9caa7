"""WeeWX's archive table saved as CSV. The database itself is read by `importers.weewx`."""

from dataclasses import replace

from microcast.ingest.files.formats.declaration import Format, has, names
from microcast.ingest.files.options import UnusableFileError
from microcast.ingest.files.table import Table
from microcast.ingest.files.weewx import COLUMNS, UNIT_SYSTEMS


def _name_units(table: Table) -> Table:
    """Adds to each name the unit that `usUnits` implies."""
    place = names(table).index("us units")
    systems = {system for block in table.blocks([place]) for system in block[place].cast(float, strict=False).unique()}
    used = [number for number, system in enumerate(UNIT_SYSTEMS) if system in systems]
    if len(used) != 1:
        raise UnusableFileError("Its rows do not share one unit system.", "Import weewx.sdb itself.")
    units = {column: f"{column} ({units[used[0]]})" for column, units in COLUMNS.values()}
    table.columns = [replace(column, name=units.get(column.name, column.name)) for column in table.columns]
    return table


WEEWX_CSV = Format("WeeWX CSV", has("date time", "us units"), variables={"pressure": None}, prepare=_name_units)
