"""What can be worked out from raw readings alone: flags, rain amounts and hourly summaries."""
