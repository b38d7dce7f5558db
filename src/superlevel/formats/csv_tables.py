"""Delimited text, as spreadsheets, R and pandas save it and as people type it."""

import csv
import re
from array import array
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache
from itertools import islice
from typing import Any, NamedTuple

from superlevel.errors import InputError
from superlevel.formats.files import lines
from superlevel.formats.names import field_names, known_fields, listing, shown, spelling, tidy
from superlevel.formats.numbers.raw import Place, RawNumbers, numbering

FIRST_LINES = 50  # among which a header must stand
MARK = re.compile(r"(#+|//+|%+)(\s|$)?")
_DECIMAL = re.compile(r"[+\u2212-]?\d*([,.])\d+(?:[eE][+-]?\d+)?\s?%?")
_MAYBE_THOUSANDS = re.compile(r"[+\u2212-]?[1-9]\d{0,2}[,.]\d{3}")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}(?:(?:,\d{3})+\.\d+|(?:,\d{3}){2,})")


class Header(NamedTuple):
    delimiter: str
    line: int
    cells: list[str]
    fields: set[str]  # those that it names


def find_header(text: str, spellings: Mapping[str, Sequence[str]]) -> Header:
    """The first line that names the most columns. It has no fields if none names two."""
    known = field_names(spellings)
    best, found = (1, True, True), Header("", 0, [], set())
    for number, line in enumerate(islice(lines(text), FIRST_LINES), 1):
        written = line[:10_000].removeprefix("# ")  # numpy.savetxt comments its header out
        for delimiter in ",;\t| ":
            rows = csv.reader([written], delimiter=delimiter, skipinitialspace=True)
            cells = list(map(tidy, next(rows, [])))
            named = [known[word] for word in map(spelling, filter(None, cells)) if word in known]
            if delimiter == " " and len(named) < sum(map(bool, cells)):
                continue  # a sentence that mentions the columns
            if (score := (len(set(named)), not MARK.match(line), delimiter != " ")) > best:
                best, found = score, Header(delimiter, number, cells, set(named))
    return found


def read_rows(
    text: str, delimiter: str, width: int, skip: int = 0, names: Collection[str] = ()
) -> Iterator[tuple[int, list[str]]]:
    """The line and raw cells of each row that is neither blank nor a comment. `width` make a row.

    A first cell such as #1 is a name if it is among `names`, or stands in a later column too.
    """

    def reader() -> Any:
        rest = islice(lines(text), skip, None)
        return csv.reader(rest, delimiter=delimiter, skipinitialspace=True)

    @cache
    def marked_names() -> set[str]:
        later = set(map(tidy, {cell for row in reader() for cell in row[1:]}.union(names)))
        return {name for name in later if name.strip("#/%") and MARK.match(name)}

    def is_data(cells: list[str]) -> bool:
        if not any(cells) or not (mark := MARK.match(cells[0])) or cells[0] in marked_names():
            return any(cells)
        if mark[2] is None and sum(map(bool, cells)) >= width:
            raise InputError(
                f"line {line} starts with {shown(cells[0])}, which may be a comment or a name; "
                f"put a space after {mark[1]} for a comment, or let no name start with it"
            )
        return False

    rows, line = reader(), skip + 1
    try:
        for row in rows:
            end = skip + rows.line_num
            if end > line and any("\n" in c and c.count(delimiter) >= width - 1 for c in row):
                raise csv.Error("it takes in the rows below")
            if row and (row[0][:1].isalnum() or is_data(list(map(tidy, row)))):
                yield line, row
            line = end + 1
    except csv.Error as error:
        raise InputError(f"line {line} leaves a quote open: {error}") from None


class CsvTable:
    """The columns named in `spellings`, each a list of cells. `ignored` lists the others."""

    def __init__(
        self,
        text: str,
        header: Header,
        spellings: Mapping[str, Sequence[str]],
        required: Sequence[str],
        names: Collection[str] = (),
    ) -> None:
        named = [name for name in header.cells if name]
        if not named:
            problem = "there is no header row" if text.strip() else "the file is empty"
            raise InputError(f"{problem}; the columns must be named {', '.join(required)}")
        if len(set(named)) < len(named):
            raise InputError(f"line {header.line} names a column twice")
        positions = {name: i for i, name in enumerate(header.cells) if name}
        positions, self.ignored = known_fields(positions, spellings, "column")
        if missing := [name for name in required if name not in positions]:
            raise InputError(f"the column {missing[0]!r} is missing; found: {listing(named)}")
        width, tidied = header.cells.index(named[-1]) + 1, cache(tidy)
        cells: list[str] = []
        self.delimiter, self._lines = header.delimiter, array("q")
        for line, row in read_rows(text, header.delimiter, len(positions), header.line, names):
            if tidied(row[0]) == header.cells[0] and list(map(tidy, row)) == header.cells:
                continue
            if len(row) != width:
                if len(row) <= max(positions.values()) or any(map(tidy, row[width:])):
                    raise InputError(
                        f"line {line}, which starts with {shown(row[0])}, has {len(row)} cells, "
                        f"but the header has {width}"
                    )
                row = (row + [""] * width)[:width]
            cells += map(tidied, row)
            self._lines.append(line)
        if not cells:
            raise InputError("there are no rows below the header")
        self.columns = {name: cells[i::width] for name, i in positions.items()}
        # Leading columns may go without a name: pandas and R number the rows there.
        unnamed = [i for i in range(header.cells.index(named[0]), width) if not header.cells[i]]
        self.ignored += [f"number {i + 1}" for i in unnamed if any(cells[i::width])]

    def place(self, column: str, cell: str) -> str:
        return f"line {self._lines[self.columns[column].index(cell)]}"

    def distinct(self, column: str) -> list[str]:
        if "" in (found := dict.fromkeys(self.columns[column])):
            raise InputError(f"the {column} on {self.place(column, '')} is empty")
        return list(found)

    def numbers(self, *columns: str) -> list[RawNumbers]:
        def cells(name: str) -> RawNumbers:
            self.distinct(name)
            return distinct_cells(
                self.columns[name], lambda i: f"the {name} on line {self._lines[i]}"
            )

        return with_decimal_points(self.delimiter, *map(cells, columns))

    def unless_mistaken_for(self, column: str, needed: bool = True) -> list[str]:
        """The note on ignored columns. If this optional one is missing, it may be one of them."""
        if self.ignored and needed and column not in self.columns:
            raise InputError(
                f"there is no column {column!r}; if it is {listing(self.ignored)}, rename it, "
                "and otherwise remove that column"
            )
        return [f"ignored the column {listing(self.ignored)}"] if self.ignored else []


def distinct_cells(cells: Sequence[str], place: Place) -> RawNumbers:
    code_of = numbering()
    codes = list(map(code_of.__getitem__, cells))
    return RawNumbers(list(code_of), lambda code: place(codes.index(code)), codes)


def with_decimal_points(delimiter: str, *columns: RawNumbers) -> list[RawNumbers]:
    """Cells as plain numbers. They share one decimal mark, which may be a comma."""
    marks = {
        found[1]
        for cells in columns
        for text in cells.values
        if (found := _DECIMAL.fullmatch(text)) and not _MAYBE_THOUSANDS.fullmatch(text)
    }
    # Semicolons suggest decimal commas, so there a point has to show itself to be the mark.
    mark = "," if "," in marks else "." if marks or delimiter != ";" else ""

    def plain(text: str, cells: RawNumbers) -> str:
        if _MAYBE_THOUSANDS.fullmatch(text) and text[-4] != mark:
            raise InputError(
                f"{cells.place(cells.values.index(text))} is {text!r}, which may be a decimal or "
                "thousands; write it without grouping, or as a fraction"
            )
        if _GROUPED.fullmatch(text):
            text = text.replace(",", "")
        elif mark == "," and _DECIMAL.fullmatch(text):
            text = text.replace(",", ".")
        percent = text.endswith("%") and re.fullmatch(r"([+-]?[\d.]+)\s?%", text)
        return f"{percent[1]}e-2" if percent else text

    return [each._replace(values=[plain(text, each) for text in each.values]) for each in columns]
