"""Whole games played at the learner's decision boundary."""
