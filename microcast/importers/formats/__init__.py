"""The known formats. To add one, declare a `Format` in a module here and list it in `FORMATS`."""

from microcast.importers.formats.ambient import AMBIENT
from microcast.importers.formats.cumulus import CUMULUS, CUMULUS_MX
from microcast.importers.formats.davis import WEATHERLINK_COM, WEATHERLINK_PROGRAM
from microcast.importers.formats.declaration import Format
from microcast.importers.formats.dwd import DWD
from microcast.importers.formats.easyweather import EASYWEATHER, EASYWEATHER_BARE, EASYWEATHER_DAT
from microcast.importers.formats.ecowitt import ECOWITT_SD, ECOWITT_WEB
from microcast.importers.formats.hobo import HOBOCONNECT, HOBOLINK, HOBOWARE
from microcast.importers.formats.home_assistant import HOME_ASSISTANT
from microcast.importers.formats.kma import KMA
from microcast.importers.formats.netatmo import NETATMO
from microcast.importers.formats.plain import PLAIN
from microcast.importers.formats.tempest import TEMPEST
from microcast.importers.formats.weathercloud import WEATHERCLOUD
from microcast.importers.formats.weewx_csv import WEEWX_CSV
from microcast.importers.formats.wunderground import WUNDERGROUND
from microcast.importers.table import Table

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
