"""Onset's HOBO loggers. Each column's name carries its unit, and HOBOware's time its offset from UTC."""

import re

from microcast.ingest.files.formats.declaration import Format, has
from microcast.ingest.files.layout import Column
from microcast.ingest.files.table import Table


def _without_channels(table: Table) -> Table:
    """Here every sensor has a channel, whereas on a console a channel is an extra sensor in some room."""
    table.columns = [Column(re.sub(r"(?i)^ch: ?\d+ - ", "", column.name)) for column in table.columns]
    return table


HOBOWARE = Format("HOBOware", has("date time gmt"))
HOBOLINK = Format("HOBOlink", has("line", "date"))
HOBOCONNECT = Format("HOBOconnect", has("date time", "ch "), prepare=_without_channels)
