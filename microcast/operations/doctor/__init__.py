"""The checks that `microcast doctor` runs."""
