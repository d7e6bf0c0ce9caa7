"""The torch code that all networks share."""
