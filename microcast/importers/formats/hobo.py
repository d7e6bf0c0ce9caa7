"""Onset's HOBO loggers. Each column's name carries its unit, and HOBOware's time its offset from UTC."""

from microcast.importers.formats.declaration import Format, has

HOBOWARE = Format("HOBOware", has("date time gmt"))
HOBOLINK = Format("HOBOlink", has("line", "date"))
