"""Cases and certificates in the output folder."""
