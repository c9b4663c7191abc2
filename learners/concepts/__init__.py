"""Concept classes: the sets of targets that an adversary may choose from."""
