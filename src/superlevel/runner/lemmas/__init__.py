"""Verdicts on lemmas, from the refuter and the prover, and their least constants."""
