"""Zeng, Doan and Romberg (2023): paths between policies, and the walls and gaps where they end."""
