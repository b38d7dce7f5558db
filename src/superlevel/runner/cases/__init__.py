"""A case as a value: where it comes from, its saved form, and how it is shown."""
