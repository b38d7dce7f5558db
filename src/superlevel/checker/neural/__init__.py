"""Rules about policy networks."""
