"""Renders what a diff has left behind of the names that it renamed or deleted."""

from collections.abc import Iterator
from itertools import groupby

from satori.api.findings import Reached
from satori.api.leftovers import LeftBehind, Leftover
from satori.core.wording import count, first_few, fitting
from satori.frontends.render.style import Json


def leftovers_json(left: LeftBehind) -> Json:
    return {"leftBehind": left.places, "leftBehindCount": left.count, "leftBehindByName": left.by_name_alone}


def leftovers_text(left: LeftBehind, reached: list[Reached], call_for_all: str, budget: int) -> list[str]:
    """A line that the reply shows as broken code is not repeated here."""
    broken = {(entry.file, entry.line) for entry in reached if entry.use == "dangling"}
    places = [place for place in left.places if (place.file, place.line) not in broken]
    lines = fitting(_blocks(places), budget)
    if more := left.count - len(left.places) + len(places) - len(lines):
        lines.append(f"{count(more, 'more leftover')}: {call_for_all}")
    if left.by_name_alone:
        words = first_few([f"{name[:60]} ({number:,})" for name, number in left.by_name_alone.items()])
        lines.append(f"These old names are common, so places that match by name alone are not listed: {words}.")
    return lines


def _blocks(places: list[Leftover]) -> Iterator[str]:
    for name, own in groupby(places, lambda place: place.name):
        heading = f"Left behind of {name}:\n"
        for place in own:
            doubt = " (possible)" if place.confidence == "possible" else ""
            yield f"{heading}  {place.file}:{place.line} {place.role}{doubt}  | {place.text}"
            heading = ""
