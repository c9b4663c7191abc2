"""The `adversary` command: a thin layer over the Python API."""
