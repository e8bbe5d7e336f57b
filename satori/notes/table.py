"""Writes notes as the rows of a CSV file, and reads them back however a spreadsheet saved it."""

import csv
import io
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import date, datetime

from satori.core.errors import Invalid
from satori.extract.notes.front_matter import Broken, FrontMatter, Value
from satori.extract.notes.note import MAX_BYTES, as_utc, trimmed

FRONT_MATTER = "front_matter"  # As the file had it, with its comments and unknown keys. The other columns win over it.
_TIMES = ("created", "updated", "due")
_LISTS = ("sources", "anchors", "supersedes")
_KEYS = ("id", "title", "kind", "status", "author", *_TIMES, *_LISTS)
COLUMNS = (*_KEYS, "text", "file", FRONT_MATTER)
_OTHER_NAMES = {"body": "text", "content": "text", "description": "text", "note": "text", "notes": "text"}
_OTHER_NAMES |= {"name": "title", "subject": "title", "source": "sources", "anchor": "anchors", "date": "created"}

_DELIMITERS = ",;\t|"
_LINES_ABOVE_HEADER = 20
_FORMULA = re.compile(r"'*[=+\-@\t\r]")  # A spreadsheet would run it. One more apostrophe makes it text.
_NUMERIC_DATE = re.compile(r"(\d{1,4})[./-](\d{1,2})[./-](\d{1,4})(?:[ T]0?0:00(?::00)?)?")
_NAMED_MONTHS = ("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y")

Row = dict[str, str]

csv.field_size_limit(2 * MAX_BYTES)


def write_table(files: Mapping[str, str]) -> bytes:
    """Make a table from each note's file name and content. Its byte order mark makes Excel read UTF-8."""
    out = io.StringIO()
    writer = csv.writer(out)
    writer.writerow(COLUMNS)
    for name, content in files.items():
        front = FrontMatter(content)
        cells = *("\n".join(front.many(key)) for key in _KEYS), trimmed(front.body), name, front.source
        writer.writerow(f"'{cell}" if _FORMULA.match(cell) else cell for cell in cells)
    return out.getvalue().encode("utf-8-sig")


def read_table(text: str, name: str) -> Iterator[tuple[int, Row | Broken]]:
    """Yield each row with its first line's number. Raise Invalid if there is no header, or the quoting is bad."""
    lines = io.StringIO(text.replace("\r", "\n")).readlines()
    start, delimiter, header = _header(lines, name)
    reader = csv.reader(lines[start + 1 :], delimiter=delimiter, skipinitialspace=True, strict=True)
    line = start + 2
    try:
        for cells in reader:
            if "".join(cells).strip("` \t\n") and _names(cells) != header:
                yield line, _row(header, cells, delimiter)
            line = start + 2 + reader.line_num
    except csv.Error as error:
        raise Invalid(
            f"Nothing was imported: the row at line {line} of {name} is not valid CSV ({error}). Put a cell that "
            "holds quotes between quotes, and double those inside it."
        ) from None


def note_of(row: Row) -> str:
    """Return the text of a row's note file, or raise Broken. A column that is no key of ours becomes an unknown key."""
    source = row.get(FRONT_MATTER, "").rstrip()
    if source:
        source += "\n"
    front = FrontMatter(f"---\n{source}---\n\n{trimmed(row.get('text', ''))}\n")
    not_keys = ("text", "file", FRONT_MATTER) if FRONT_MATTER in row else ("text",)
    values: dict[str, Value] = {}
    for key, cell in row.items():
        cell = cell.strip()
        if key in not_keys or cell == "\n".join(front.many(key)):
            continue
        if key in _LISTS:
            values[key] = [item.strip() for item in re.split(r"\n|;\s", cell) if item.strip()]
        elif key in _TIMES and cell:
            values[key] = _time(key, cell)
        else:
            values[key] = cell
    return front.with_values(values)


def _header(lines: list[str], name: str) -> tuple[int, str, list[str]]:
    """Find the header's line, delimiter and column names. A title or Excel's `sep=;` may stand above it."""
    for at, line in enumerate(lines[:_LINES_ABOVE_HEADER]):
        readings = [
            (d, _names(next(csv.reader([line[:10_000]], delimiter=d, skipinitialspace=True)))) for d in _DELIMITERS
        ]
        delimiter, header = max(readings, key=lambda reading: len(set(reading[1]).intersection(COLUMNS)))
        known = set(header).intersection(COLUMNS)
        if len(known) > 1 and known & {"title", "text"}:
            if twice := next((key for key in header if key and header.count(key) > 1), None):
                raise Invalid(f"{name} has two columns called `{twice[:50]}`. Rename one.")
            return at, delimiter, header
    raise Invalid(
        f"{name} has no header that names its columns. Give it `title` and `text`, and any of: {', '.join(_KEYS[2:])}."
    )


def _names(cells: list[str]) -> list[str]:
    names = [re.sub(r"\W+", "_", cell.lower()).strip("_") for cell in cells]
    while names and not names[-1]:
        names.pop()
    for at, name in enumerate(names):
        ours = _OTHER_NAMES.get(name)
        if ours and ours not in names:
            names[at] = ours
    return names


def _row(header: list[str], cells: list[str], delimiter: str) -> Row | Broken:
    if any(map(str.strip, cells[len(header) :])):
        return Broken(f"has more cells than the header. Put a cell that holds {delimiter!r} between quotes")
    named = zip((key or f"column_{at}" for at, key in enumerate(header, 1)), cells, strict=False)
    return {key: cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell for key, cell in named}


def _time(key: str, cell: str) -> str:
    """Turn a date as a spreadsheet writes it into ISO form. Raise Broken unless it can mean only one day."""
    if as_utc(cell):
        return cell
    readings = set()
    for form in _NAMED_MONTHS:
        with suppress(ValueError):
            readings.add(datetime.strptime(re.sub("[-,. ]+", " ", cell), form).date().isoformat())
    if numbers := _NUMERIC_DATE.fullmatch(cell):
        first, second, third = map(int, numbers.groups())
        for year, month, day in [(first, second, third), (third, second, first), (third, first, second)]:
            if year > 999 and as_utc(f"{year:04}-{month:02}-{day:02}"):
                readings.add(date(year, month, day).isoformat())
    if len(readings) != 1:
        why = "could mean two days" if readings else "is not read as a date"
        raise Broken(f"has `{cell[:30]}` as `{key}`, which {why}. Write it as 2030-01-31")
    return readings.pop()
