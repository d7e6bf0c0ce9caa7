"""Station files. The table reader needs polars, which the daemon must not load."""
