"""The CSV export of ambientweather.net."""

from microcast.ingest.files.formats.declaration import Format, has

AMBIENT = Format("Ambient Weather", has("date", "simple date"))
