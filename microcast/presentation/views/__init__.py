"""What each screen of the app shows, worked out here so that the app only draws."""
