"""Every mathematical statement of the two sources, numbered or not, in the order they make them.

A statement names the claims that test it. `untested` says why there are none, or what they leave
out. The report shows this table, and lists the claims in its order.
"""

from .nguyen2025 import _coverage as nguyen2025
from .zeng2023 import _coverage as zeng2023

SOURCES = (zeng2023.SOURCE, nguyen2025.SOURCE)
