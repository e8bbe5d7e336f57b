"""Hashes paths, names and titles. Parse workers import this, and so it needs neither Arrow nor numpy."""

from xxhash import xxh3_64_intdigest


def key_of(text: str) -> int:
    return xxh3_64_intdigest(text.encode(errors="replace")) >> 1


def name_key(name: str) -> int:
    """Hash a name so that `parse_url`, `parseURL` and `ParseUrl` get the same key."""
    return xxh3_64_intdigest(name.replace("_", "").lower().encode("utf-8", "replace")) >> 1


def title_key(title: str) -> int:
    """Hash a test's title apart from names, so that no look-up of `Cart` finds `describe("Cart")`."""
    return name_key(f"test {title}")
