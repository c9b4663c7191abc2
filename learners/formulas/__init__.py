"""Boolean formulas over attributes."""
