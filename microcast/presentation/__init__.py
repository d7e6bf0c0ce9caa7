"""Everything that an owner reads: sentences, tables, charts, the report and the app's views."""
