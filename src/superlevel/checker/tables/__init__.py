"""Statements about listed tables of numbers, written as formulas and evaluated exactly."""
