"""A claim's check on one case, and the tally of many."""
