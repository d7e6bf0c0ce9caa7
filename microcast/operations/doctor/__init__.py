"""What stands behind `microcast doctor`."""
