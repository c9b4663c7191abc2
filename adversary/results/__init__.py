"""The records that a search returns, and their files."""
