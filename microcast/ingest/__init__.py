"""Everything that brings data in: stations, files, Open-Meteo, the backfill and the polls."""
