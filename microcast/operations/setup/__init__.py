"""The questions that `microcast init` asks, and the config that it writes."""
