"""Optimal values and policy values, with certificates, for models of any size."""
