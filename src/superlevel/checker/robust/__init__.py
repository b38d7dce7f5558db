"""Rules about sets of rewards: minimax, the poisoning attack, and the defence."""
