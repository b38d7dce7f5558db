"""Solutions of square systems. routes.py lists the methods, and says when each is used."""

from collections.abc import Sequence

Rows = Sequence[dict[int, int]]  # each row is {column: coefficient}
