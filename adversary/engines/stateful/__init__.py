"""Random games, played by Hypothesis."""
