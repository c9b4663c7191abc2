"""Toy learners and independent computations that the tests share."""
