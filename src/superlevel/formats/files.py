"""Opening users' files within the stated limits: bytes, gzip, text and JSON."""

import gzip
import io
import json
import re
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Any

from superlevel.errors import InputError
from superlevel.formats import limits
from superlevel.formats.numbers.raw import float_if_printed

TABLE_SUFFIXES = (".csv", ".tsv", ".txt")
_CHUNK = 1 << 22
_PIECE = re.compile(r".{1,1000000}[^\n]*\n?", re.DOTALL)  # whole lines
_TAR = re.compile(rb".{257}ustar(?:  )?\0", re.DOTALL)
_LONGEST_PLAIN_INTEGER = 600  # `int` may be set to refuse anything longer


@contextmanager
def naming(path: str | Path) -> Iterator[None]:
    """Start the message of any InputError with the file that it is about, once."""
    try:
        yield
    except InputError as error:
        if str(error).startswith(f"{path}: "):
            raise
        raise InputError(f"{path}: {error}") from None


def suffix(path: str | Path) -> str:
    """The ending that tells the format, in lower case and without any ".gz"."""
    return Path(Path(path).name.lower().removesuffix(".gz")).suffix


def read_bytes(path: str | Path) -> bytes:
    """The file's content, unpacked if its name ends in ".gz"."""
    with naming(path):
        try:
            size = Path(path).stat().st_size
            with Path(path).open("rb") as raw:
                if str(path).lower().endswith(".gz"):
                    return _within_limits(gzip.GzipFile(fileobj=raw), size, raw.tell)
                return _within_limits(raw, size, lambda: limits.MAX_TEXT_BYTES)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise InputError(f"the file is not complete, valid gzip: {error}") from None
        except OSError as error:
            raise InputError(f"cannot read the file: {error.strerror}") from None


def _within_limits(file: io.BufferedIOBase, size: int, consumed: Callable[[], int]) -> bytes:
    content = io.BytesIO()
    while max(size, content.tell()) <= limits.MAX_TEXT_BYTES:
        if not content.write(file.read(_CHUNK)):
            return content.getvalue()
        if content.tell() > max(limits.FREE_GZIP_BYTES, limits.MAX_GZIP_RATIO * consumed()):
            raise InputError(
                f"the file expands past the limit of {limits.MAX_GZIP_RATIO} times its size; "
                "if that is intended, unpack it first"
            )
    raise InputError(f"the content is larger than the limit of {limits.MAX_TEXT_BYTES:,} bytes")


def read_text(path: str | Path) -> str:
    """UTF-8 text, with every kind of line ending as a newline."""
    content = read_bytes(path)
    try:
        content = _untarred(content) if _TAR.match(content) else content
        return io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig").read()
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}: line {line} is not UTF-8 text; save the file as UTF-8") from None


def _untarred(content: bytes) -> bytes:
    """Storm compresses a file as a tar archive with one member."""
    import tarfile

    try:
        [member] = tarfile.TarFile(fileobj=io.BytesIO(content)).getmembers()
    except (tarfile.TarError, ValueError):
        raise InputError("the file is not a complete tar archive of one file") from None
    return content[member.offset_data : member.offset_data + member.size]


def lines(text: str) -> Iterator[str]:
    return chain.from_iterable(io.StringIO(piece[0]) for piece in _PIECE.finditer(text))


def read_json(path: str | Path) -> Any:
    """The document in a JSON file. Pass its numbers to `read_number`.

    A number arrives as an int or a float, or as its text if neither would keep all its digits.
    """
    with naming(path):
        content = read_bytes(path)
        try:
            return json.loads(
                content,
                object_pairs_hook=_object,
                parse_float=lru_cache(4096)(float_if_printed),
                parse_int=lru_cache(4096)(_integer),
            )
        except RecursionError:
            raise InputError("the file is nested too deeply") from None
        except UnicodeDecodeError:
            raise InputError("the file is not UTF-8 text; save it as UTF-8") from None
        except json.JSONDecodeError as error:
            raise InputError(_json_complaint(error)) from None


def _integer(written: str) -> int | str:
    return int(written) if len(written) <= _LONGEST_PLAIN_INTEGER else written


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise InputError(f"the key {key[:40]!r} appears twice in one object")
    return found


def _json_complaint(error: json.JSONDecodeError) -> str:
    before, after = error.doc[: error.pos].rstrip(), error.doc[error.pos : error.pos + 20]
    if not after:
        return "the file ends before its JSON is complete" if before else "the file is empty"
    if after.startswith(("//", "/*", "#")):
        cause = "JSON has no comments"
    elif after[0] == "/":
        cause = 'a fraction needs quotes, as in "1/3"'
    elif after[0] in "]}" and before.endswith(","):
        cause = "JSON allows no comma before a closing bracket"
    elif after[0] in "'\u201c\u201d\u2018\u2019":
        cause = 'JSON needs straight double quotes (")'
    elif after.startswith("None"):
        cause = "write null for None"
    else:
        cause = f"{error.msg.removesuffix(' at').lower()} at {after.splitlines()[0]!r}"
    return f"line {error.lineno}, column {error.colno} is not valid JSON: {cause}"
