"""python -m checker FILE...

Exit status: 0 all valid, 1 some invalid, 2 a file cannot be read or the verdict cannot be written.
"""

import os
import sys

from .documents import read, verdict
from .refusal import Invalid


def main(paths: list[str]) -> int:
    if not paths:
        print(__doc__, file=sys.stderr)
        return 2
    status = 0
    for path in paths:
        try:
            outcome = f"valid: {verdict(read(path))}"
        except Invalid as reason:
            outcome, status = f"INVALID: {reason}", max(status, 1)
        except OSError as error:
            print(f"{path!a}: cannot be read: {error.strerror}", file=sys.stderr)
            status = 2
            continue
        print(f"{path!a}: {outcome}", flush=True)
    return status


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except OSError as error:
        print(f"cannot write the verdict: {error.strerror}", file=sys.stderr, flush=True)
        os._exit(2)  # an ordinary exit would try to write it again
