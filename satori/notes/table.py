"""Notes as the rows of a CSV file, however a spreadsheet saved it."""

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
_TIMES, _LISTS = ("created", "updated", "due"), ("sources", "anchors", "supersedes")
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
    """From each note's file name and content. The byte order mark is what makes Excel read UTF-8."""
    writer = csv.writer(out := io.StringIO())
    writer.writerow(COLUMNS)
    for name, front in zip(files, map(FrontMatter, files.values()), strict=True):
        cells = *("\n".join(front.many(key)) for key in _KEYS), trimmed(front.body), name, front.source
        writer.writerow("'" * bool(_FORMULA.match(cell)) + cell for cell in cells)
    return out.getvalue().encode("utf-8-sig")


def read_table(text: str, name: str) -> Iterator[tuple[int, Row | Broken]]:
    """Each row by its first line. Raises Invalid if there is no header, or the quoting is not sound."""
    lines = io.StringIO(text.replace("\r", "\n")).readlines()
    start, delimiter, header = _header(lines, name)
    reader, line = csv.reader(lines[start + 1 :], delimiter=delimiter, skipinitialspace=True, strict=True), start + 2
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
    """The text of its file. A column that is no key of ours becomes an unknown key. Raises Broken."""
    source = row.get(FRONT_MATTER, "")
    front = FrontMatter(
        f"---\n{source.rstrip()}{chr(10) * bool(source.strip())}---\n\n{trimmed(row.get('text', ''))}\n"
    )
    own = ("text", "file", FRONT_MATTER) if FRONT_MATTER in row else ("text",)
    values: dict[str, Value] = {}
    for key, cell in row.items():
        if key not in own and (cell := cell.strip()) != "\n".join(front.many(key)):
            if key in _LISTS:
                values[key] = [item.strip() for item in re.split(r"\n|;\s", cell) if item.strip()]
            else:
                values[key] = _time(key, cell) if key in _TIMES and cell else cell
    return front.with_values(values)


def _header(lines: list[str], name: str) -> tuple[int, str, list[str]]:
    """A title or Excel's `sep=;` may stand above it."""
    for at, line in enumerate(lines[:_LINES_ABOVE_HEADER]):
        readings = [
            (d, _names(next(csv.reader([line[:10_000]], delimiter=d, skipinitialspace=True)))) for d in _DELIMITERS
        ]
        delimiter, header = max(readings, key=lambda reading: len(set(reading[1]).intersection(COLUMNS)))
        if len(known := set(header).intersection(COLUMNS)) > 1 and known & {"title", "text"}:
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
        if (ours := _OTHER_NAMES.get(name)) and ours not in names:
            names[at] = ours
    return names


def _row(header: list[str], cells: list[str], delimiter: str) -> Row | Broken:
    if any(map(str.strip, cells[len(header) :])):
        return Broken(f"has more cells than the header. Put a cell that holds {delimiter!r} between quotes")
    named = zip((key or f"column_{at}" for at, key in enumerate(header, 1)), cells, strict=False)
    return {key: cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell for key, cell in named}


def _time(key: str, cell: str) -> str:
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
