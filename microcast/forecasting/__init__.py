"""The 48-hour forecast: inputs, members, blend, bands, training and backtest."""
