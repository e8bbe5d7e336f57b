"""Tells whether a version meets one of Cargo's requirements, such as `1.2`, `~0.3.1` or `>=1, <3`."""

import re

_COMPARISON = re.compile(r"\s*(\^|~|=|[<>]=?)?\s*(\d{1,18}(?:\.\d{1,18}){0,2})(\.[*xX])?")


def meets(version: str, requirement: str) -> bool:
    """Compare the numbers alone. A pre-release is taken for its release, and what cannot be read is met."""
    comparisons = filter(None, map(_COMPARISON.match, requirement.split(",")))
    has = numbers_of(version)
    return all(_holds(has, each[1] or ("=" if each[3] else "^"), numbers_of(each[2])) for each in comparisons)


def numbers_of(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d{1,18}", version)[:3]]


def _holds(has: list[int], operator: str, wanted: list[int]) -> bool:
    has = has[: len(wanted)]
    match operator:
        case "=":
            return has == wanted
        case ">" | ">=":
            return has > wanted or (operator == ">=" and has == wanted)
        case "<" | "<=":
            return has < wanted or (operator == "<=" and has == wanted)
        case "~":
            fixed = 2
        case _:  # A caret fixes all up to the first number that is not zero.
            fixed = next((place for place, number in enumerate(wanted, 1) if number), len(wanted))
    return has[:fixed] == wanted[:fixed] and has >= wanted
