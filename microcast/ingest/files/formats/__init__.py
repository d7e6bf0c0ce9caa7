"""The known formats. To add one, declare a `Format` in a module here and list it in `FORMATS`."""

from microcast.ingest.files.formats.ambient import AMBIENT
from microcast.ingest.files.formats.cumulus import CUMULUS, CUMULUS_MX
from microcast.ingest.files.formats.davis import WEATHERLINK_COM, WEATHERLINK_PROGRAM
from microcast.ingest.files.formats.declaration import Format
from microcast.ingest.files.formats.dwd import DWD
from microcast.ingest.files.formats.easyweather import EASYWEATHER, EASYWEATHER_BARE, EASYWEATHER_DAT
from microcast.ingest.files.formats.ecowitt import ECOWITT_SD, ECOWITT_WEB
from microcast.ingest.files.formats.hobo import HOBOCONNECT, HOBOLINK, HOBOWARE
from microcast.ingest.files.formats.home_assistant import HOME_ASSISTANT
from microcast.ingest.files.formats.kma import KMA
from microcast.ingest.files.formats.netatmo import NETATMO
from microcast.ingest.files.formats.plain import PLAIN
from microcast.ingest.files.formats.tempest import TEMPEST
from microcast.ingest.files.formats.weathercloud import WEATHERCLOUD
from microcast.ingest.files.formats.weewx_csv import WEEWX_CSV
from microcast.ingest.files.formats.wunderground import WUNDERGROUND
from microcast.ingest.files.table import Table

__all__ = ["Format", "recognise"]

# The first that recognises a table reads it.
FORMATS = (
    PLAIN,
    AMBIENT,
    CUMULUS,
    CUMULUS_MX,
    DWD,
    EASYWEATHER,
    EASYWEATHER_BARE,
    EASYWEATHER_DAT,
    ECOWITT_SD,
    ECOWITT_WEB,
    HOBOCONNECT,
    HOBOLINK,
    HOBOWARE,
    HOME_ASSISTANT,
    KMA,
    NETATMO,
    TEMPEST,
    WEATHERCLOUD,
    WEATHERLINK_COM,
    WEATHERLINK_PROGRAM,
    WEEWX_CSV,
    WUNDERGROUND,
    Format("table", lambda table: True),
)


def recognise(table: Table) -> tuple[Format, Table]:
    declared = next(declared for declared in FORMATS if declared.recognises(table))
    return declared, declared.prepare(table)
