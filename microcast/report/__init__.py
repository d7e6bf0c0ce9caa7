"""What the owner reads: the forecast, charts and the weekly report."""
