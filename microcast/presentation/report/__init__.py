"""The weekly report, as text, HTML and JSON."""
