"""The work that a command hands to a child process."""
