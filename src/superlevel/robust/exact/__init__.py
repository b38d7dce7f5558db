"""Exact answers, from linear and quadratic programs over the rationals."""
