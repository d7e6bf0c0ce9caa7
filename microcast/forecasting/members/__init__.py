"""The methods whose corrections are blended."""
