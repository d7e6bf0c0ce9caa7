"""Davis: the CSV from weatherlink.com, and the text export and reports of the WeatherLink program."""

from microcast.ingest.files.formats.declaration import Format, has
from microcast.ingest.files.table import Table
from microcast.ingest.files.vocabulary import plain


def _is_program_export(table: Table) -> bool:
    words = {word for column in table.columns for word in plain(str(column)).split()}
    return {"date", "time", "temp", "out", "hi", "low", "bar"} <= words


# Both write dates as the owner's computer does. The program names no units.
WEATHERLINK_COM = Format("Davis weatherlink.com", has("date time", "high temp", "low temp"), date_orders=("dmy", "mdy"))
WEATHERLINK_PROGRAM = Format(
    "Davis WeatherLink", _is_program_export, variables={"rain": "rain"}, date_orders=("dmy", "mdy")
)
