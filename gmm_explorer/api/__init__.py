"""Python's entry points, the request behind them, and a result that predicts."""
