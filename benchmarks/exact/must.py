"""Checks `must:` against ripgrep, for pieces of lines that start and end anywhere."""

import json
import re
from collections.abc import Iterator
from random import Random

from benchmarks.client import Client
from benchmarks.exact.case import Repository

LIMIT = 200
_MORE = re.compile(r"\nalso on [\d, ]*?(\d+) and (\d+) more$")


def literals(repository: Repository, random: Random) -> Iterator[str]:
    for file in random.choices(repository.files, k=10 * len(repository.files)):
        if repository.is_indexed(file):
            line = random.choice(repository.text(file).split("\n"))
            start = random.randrange(len(line) + 1)
            piece = line[start : start + random.choice((4, 8, 12, 20, 40))]
            if len(piece.strip()) > 2 and {"\ufffd", "\0"}.isdisjoint(piece) and not {'"', "'"} <= {*piece}:
                yield piece


def fault(client: Client, repository: Repository, literal: str) -> str:
    """Say how Satori's answer differs from ripgrep's, if it does.

    Each of ripgrep's lines must lie in a result, each result must hold one, and the files must add up to its count.
    """
    lines = set()
    for row in map(json.loads, repository.ripgrep("--json", "-F", "--", literal).split("\n")[:-1]):
        if row["type"] == "match" and repository.is_indexed(file := row["data"]["path"]["text"]):
            lines.add((file, row["data"]["line_number"]))
    query = f"must:'{literal}'" if '"' in literal else f'must:"{literal}"'
    by_file, reply = (
        client.satori("search_codebase", query=query, limit=LIMIT, disclosureLimit=LIMIT, groupBy=group)
        for group in ("file", "symbol")
    )
    files = {file for file, _ in lines}
    if (count := len(by_file["results"]) + by_file["omittedBeyondLimitGroupCount"]) != len(files):
        return f"{count} files for ripgrep's {len(files)}"
    unseen = set(lines)
    for result in reply["results"]:
        shown = shown_lines(result["preview"]) | {*range(result["startLine"], result["endLine"] + 1)}
        if not (held := {(result["file"], line) for line in shown} & lines):
            return f"{result['symbolId']} does not hold it"
        unseen -= held
        if more := _MORE.search(result["preview"]):  # They may lie in the comment above a symbol.
            later = sorted(place for place in lines if place[0] == result["file"] and place[1] > int(more[1]))
            unseen -= {*later[: int(more[2])]}
    if unseen and not reply["omittedBeyondLimitGroupCount"]:
        return f"{len(unseen)} lines are neither listed nor counted, such as {min(unseen)}"
    return ""


def shown_lines(preview: str) -> set[int]:
    numbers = [line.partition(":")[0] for line in preview.splitlines()]
    if numbers and numbers[-1].startswith("also on "):
        numbers += numbers.pop().removeprefix("also on ").partition(" and ")[0].split(", ")
    return {int(number) for number in numbers if number.isdigit()}
