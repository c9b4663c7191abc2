"""Comparing, copying and renaming a learner's states."""
