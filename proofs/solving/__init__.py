"""Deciding formulas with z3, and the reductions that make large ones small."""
