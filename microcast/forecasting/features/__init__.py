"""From what was known at an instant to the arrays that the members read."""
