"""How an edge list is laid out, judged from its first lines. What they leave open is asked, not guessed."""

import re
from collections import Counter
from dataclasses import dataclass

from app.errors import WrongCall
from regions.imports.lines import Line
from regions.imports.roles import Columns, implied_columns, is_title, stated_columns
from regions.imports.table import BLANKS, DELIMITERS, Row, ignore, read_rows

MARKERS = ("#", "%")
PLAIN_COMMENT = re.compile(r"[#%]+(\s|$)|%+MatrixMarket", re.IGNORECASE)
SPACED = re.compile(r"\d +\d")
LABEL = re.compile(r"^[\w ]+: *")  # As in "# Columns: to from".
TITLE_ROWS = 10  # How far down a header is looked for.


@dataclass(frozen=True)
class Hints:
    """What the user has said of the file."""

    delimiter: str | None = None
    header: int | None = None  # Its line, or 0 for none.
    columns: Columns | None = None


@dataclass(frozen=True)
class Layout:
    delimiter: str
    header: Row | None
    columns: Columns
    width: int
    numbered: bool  # Whether the accounts are numbers.


def find_layout(head: list[Line], hints: Hints) -> Layout:
    comments = [line for line in head if line[1].lstrip().startswith(MARKERS)]
    plain = [line for line in head if line not in comments]
    marked_names = [line for line in comments if not PLAIN_COMMENT.match(line[1].lstrip())]
    delimiter = hints.delimiter or _delimiter(plain) or _delimiter(marked_names) or BLANKS
    rows = _rows(plain, delimiter) or _rows(marked_names, delimiter)
    wide = [row for row in rows if _filled(row) > 1]
    if not wide:
        return Layout(delimiter, None, hints.columns or (0, 1), 2, numbered=False)

    if hints.header is not None:
        header = _header_at(hints.header, head, delimiter)
    elif head[0][1].lower().lstrip("%").startswith("matrixmarket"):
        size = wide[0]  # The matrix's, which stands where a header would.
        return Layout(delimiter, size, hints.columns or (0, 1), len(wide[-1][1]), numbered=True)
    else:
        header = _header(wide, head) or _commented_header(comments, wide[0], delimiter)

    body = [row for row in wide if not header or row[0] > header[0]]
    columns = hints.columns or (_header_columns(header) if header else _first_columns(body))
    width = len(header[1]) if header else _usual_width(body)
    if max(columns) >= width:
        raise WrongCall(f"--columns: line {(header or wide[0])[0]} has only {width} columns")
    numbered = bool(body) and all(_cell(row, column).isdecimal() for row in body for column in columns)
    return Layout(delimiter, header, columns, width, numbered)


def _delimiter(lines: list[Line]) -> str | None:
    """The one that splits most lines. Blanks come last, as names and times hold spaces."""
    split = {
        name: [row for row in _rows(lines, mark) if _filled(row) > 1] for name, mark in DELIMITERS.items()
    }
    spaced = split.pop("space")
    most = max(map(len, split.values()))
    only_numbers = len(spaced) >= most and all(cell.isdecimal() for _, cells in spaced for cell in cells)
    if not most or most * 2 < len(spaced) or (only_numbers and any(SPACED.search(text) for _, text in lines)):
        return BLANKS if spaced else None
    best = [name for name, rows in split.items() if len(rows) == most]
    if best == ["pipe"] and len(spaced) >= most and _usual_width(spaced) < _usual_width(split["pipe"]):
        best.append("space")  # Ids such as auth0|42.
    if len(best) > 1 and "tab" not in best:
        raise WrongCall(
            f"line {split[best[0]][0][0]}: the columns could be separated by {' or by '.join(best)}. "
            f"Say which, as in --delimiter {best[0]}."
        )
    return DELIMITERS[best[0]]


def _header(rows: list[Row], head: list[Line]) -> Row | None:
    blank = {number for number, text in head if not text.strip(' \t\r\n,;|"')}
    for place, row in enumerate(rows[:TITLE_ROWS]):
        if not stated_columns(row[1]):
            continue
        above, below = rows[:place], rows[place + 1 :]
        if all(_filled(title) < _filled(row) for title in above) or _names_over_numbers(
            rows[: place + 1], below
        ):
            return row
        if any(_recurs(other, rows) for other in [*above, row]):
            break
        if row[0] - 1 in blank:
            return row
        raise _header_or_follow(row)

    first, below = rows[0], rows[1:]
    if _names_over_numbers([first], below):
        return first
    titles = sum(map(is_title, first[1]))
    if not titles or not below or _recurs(first, rows) or any(cell.isdecimal() for cell in first[1]):
        return None
    if titles > 1 and not any(is_title(cell) for _, cells in below for cell in cells):
        return first
    raise _header_or_follow(first)


def _header_or_follow(row: Row) -> WrongCall:
    return WrongCall(
        f"line {row[0]}: {row[1]} could be a header or a follow. "
        f"Pass --header {row[0]} if it is the header, or --header 0 if the file has none."
    )


def _commented_header(comments: list[Line], first: Row, delimiter: str) -> Row | None:
    """A header such as SNAP's `# FromNodeId ToNodeId`."""
    for line in reversed([line for line in comments if line[0] < first[0]]):
        for mark in (delimiter, BLANKS, ","):
            for row in _rows([_uncommented(line)], mark):
                untitled = len(first[1]) - len(row[1])
                if untitled >= 0 and stated_columns(row[1]):
                    return row[0], row[1] + [""] * untitled
    return None


def _header_at(number: int, head: list[Line], delimiter: str) -> Row | None:
    rows = _rows([_uncommented(line) for line in head if line[0] == number], delimiter)
    if number and not (rows and len(rows[0][1]) > 1):
        raise WrongCall(f"--header: line {number} is not a row of titles near the top of the file")
    return rows[0] if rows else None


def _header_columns(header: Row) -> Columns:
    if columns := stated_columns(header[1]) or implied_columns(header[1]):
        return columns
    raise _which_columns(header)


def _first_columns(rows: list[Row]) -> Columns:
    """The first two that are in use, unless the first seems to number the rows."""
    used = sorted({column for _, cells in rows for column, cell in enumerate(cells) if cell})
    if len(used) > 2 and all(
        _cell(row, used[0]).isdecimal()
        and _cell(row, used[1])[:1].isalpha()
        and _cell(row, used[2])[:1].isalpha()
        for row in rows[1:] or rows
    ):
        raise _which_columns(rows[0])
    return used[0], used[1]


def _which_columns(row: Row) -> WrongCall:
    return WrongCall(
        f"line {row[0]}: {row[1]} does not say which columns hold the accounts. "
        "Title them follower and followee, or give their numbers, the follower's first: --columns 2 3."
    )


def _names_over_numbers(top: list[Row], below: list[Row]) -> bool:
    """Whether no cell of `top` is a number, while nearly every row below has two."""
    numeric = sum(sum(cell.isdecimal() for cell in cells) > 1 for _, cells in below)
    return numeric > 0.8 * len(below) and not any(cell.isdecimal() for _, cells in top for cell in cells)


def _recurs(row: Row, rows: list[Row]) -> bool:
    """Whether a cell turns up in a different row, as accounts do and titles do not."""
    cells = set(row[1]) - {""}
    return any(other != row[1] and not cells.isdisjoint(other) for _, other in rows)


def _rows(lines: list[Line], delimiter: str) -> list[Row]:
    return [
        (number, [cell.strip() for cell in cells]) for number, cells in read_rows(lines, delimiter, ignore)
    ]


def _uncommented(line: Line) -> Line:
    return line[0], LABEL.sub("", line[1].lstrip("#% \t"))


def _usual_width(rows: list[Row]) -> int:
    return Counter(len(cells) for _, cells in rows).most_common(1)[0][0]


def _filled(row: Row) -> int:
    return sum(map(bool, row[1]))


def _cell(row: Row, column: int) -> str:
    return row[1][column] if column < len(row[1]) else ""
