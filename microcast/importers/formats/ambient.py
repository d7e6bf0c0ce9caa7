"""The CSV export of ambientweather.net."""

from microcast.importers.formats.declaration import Format, has

AMBIENT = Format("Ambient Weather", has("date", "simple date"))
