"""Rules about one finite MDP: its values, and paths, walls and gaps among its policies."""
