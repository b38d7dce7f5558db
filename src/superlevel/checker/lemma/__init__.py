"""Certificates that hold a lemma's statement: a refutation, or a proof for every finite MDP."""
