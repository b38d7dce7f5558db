"""The search for a Python check: tapes of choices, their edits, climbing and shrinking."""
