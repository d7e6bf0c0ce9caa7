"""What stands behind `microcast init`."""
