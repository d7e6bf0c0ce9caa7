"""How good the forecasts were: pure metrics, and the scorecards built on them."""
