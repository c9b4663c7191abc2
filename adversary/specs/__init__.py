"""From the text of a command line or a trace to a game."""
