"""Compares versions with npm's ranges. What follows a version's numbers, such as `-beta.1`, is ignored."""

import re

Version = tuple[int, ...]

_NUMBERS = r"v?(\d{1,9}|[xX*])(?:\.(\d{1,9}|[xX*]))?(?:\.(\d{1,9}|[xX*]))?(?:[-+][\w.+-]++)?"
_COMPARISON = re.compile(rf"\s*+([<>]=?|[=^~]|)\s*+{_NUMBERS}\s*+")
_PARTS = 3


def lowest(written: object) -> Version | None:
    """Return the version that is written, or with which a range starts."""
    found = _COMPARISON.match(written) if isinstance(written, str) else None
    return _padded(_numbers(found)) if found and _numbers(found) else None


def admits(written: str, version: Version) -> bool | None:
    """Tell whether a range holds a version. Return None if it is no range, as `latest` and `catalog:` are not."""
    verdicts = []
    for option in written.split("||"):
        low, hyphen, high = option.partition(" - ")
        comparisons = f">={low} <={high}" if hyphen else option
        if _COMPARISON.sub("", comparisons).strip():
            return None
        verdicts.append(all(_holds(found, version) for found in _COMPARISON.finditer(comparisons)))
    return any(verdicts)


def _holds(comparison: re.Match[str], version: Version) -> bool:
    operator, bound = comparison[1], _numbers(comparison)
    own = version[: len(bound)]
    match operator:
        case "<":
            return own < bound
        case "<=":
            return own <= bound
        case ">":
            return own > bound
        case ">=":
            return own >= bound
        case "~":
            fixed = 2
        case "^":
            fixed = next((at + 1 for at, number in enumerate(bound) if number), len(bound))
        case _:
            fixed = _PARTS
    return own >= bound and own[:fixed] == bound[:fixed]


def _numbers(found: re.Match[str]) -> Version:
    return tuple(int(part) for part in found.groups("")[1:] if part.isdigit())


def _padded(numbers: Version) -> Version:
    return (*numbers, 0, 0)[:_PARTS]
