"""Hourly ASOS and AWS files from the Korea Meteorological Administration's data portal."""

import re
from zoneinfo import ZoneInfo

from microcast.ingest.files.formats.declaration import Format, has
from microcast.ingest.files.layout import Column
from microcast.ingest.files.table import Table


def _sunshine_per_hour(table: Table) -> Table:
    """Radiation is the hour's energy."""
    table.columns = [Column(re.sub("(?i)MJ/m.?2", "MJ/m2/h", column.name)) for column in table.columns]
    return table


KMA = Format("KMA", has("지점", "일시"), zone=ZoneInfo("Asia/Seoul"), prepare=_sunshine_per_hour)
