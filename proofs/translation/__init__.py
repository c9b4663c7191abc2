"""From plain Python to formulas: an interpreter that merges branches instead of forking."""
