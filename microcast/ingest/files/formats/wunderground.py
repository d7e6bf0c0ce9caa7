"""Weather Underground's CSV history, of airports and of personal stations."""

from microcast.ingest.files.formats.declaration import Format, has

# An airport's precipitation is the total since its last routine report, which its special reports would count twice.
WUNDERGROUND = Format(
    "Weather Underground", has("date utc", "conditions"), variables={"precipitation in": None, "precipitationmm": None}
)
