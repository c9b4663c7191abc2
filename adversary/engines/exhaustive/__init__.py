"""Searches that play every move from every position."""
