"""DuckDB. All SQL stands in this package; its functions take a connection from `database`."""
