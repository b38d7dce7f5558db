"""Bounds of a width: cvxpy solves in floats, and the checker bounds the effect of all rounding."""
