"""Netatmo's export: one file for each module, with the module's kind in the title."""

import re

from microcast.ingest.files.formats.declaration import Format, has, names
from microcast.ingest.files.layout import Column
from microcast.ingest.files.table import Table


def _place_module(table: Table) -> Table:
    """Indoor and outdoor modules use the same names, but only those indoors measure CO2 or noise."""
    kind = table.title.strip().rpartition("\n")[2]
    indoors = {"co2", "noise"} & {*names(table)} or re.search(r"\bindoor\W*$", kind, re.IGNORECASE)
    table.columns = [Column(column.name, "Indoor" if indoors else "") for column in table.columns]
    return table


NETATMO = Format(
    "Netatmo",
    has("timestamp", "timezone"),
    variables={"wind angle": "wind_direction", "gust angle": None, "rain": "rain", "sum rain": "rain"},
    prepare=_place_module,
)
