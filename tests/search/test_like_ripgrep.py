"""For any pattern, a search by line gives the lines that ripgrep gives for a clean copy of the files."""

import shutil
import subprocess
from random import Random

import pytest
from harness import write

from satori.search.query.lookalikes import regex_operator

WORDS = ["foo", "Foo", "FOO", "bar", "foo_bar", "42", "2024", "view_name", "import", "todo", "a", "b", "e"]
WORDS += ["café", "caf", "CAFÉ", "naïve", "größe", "Привет", "名前", "x٣"]
GAPS = [" ", " ", " ", "", "\t", "(", ")", ".", "-", " = ", '"', "\\", "\u00a0", "—", "😀", "\n", "\n", "\n\n", " \n"]
SETS = [".", r"\w", r"\W", r"\d", r"\D", r"\s", r"\S", r"\pL", r"\p{Lu}", r"\x66", "[^x]", "[a-f]", "[[:upper:]]"]
SETS += [r"[\w.]", r"[^\w\s]", r"[\W_]", r"[^\W\d]", r"[\s\S]", r"[^\S]"]
SIGNS = [r"\(", r"\.", r"\\", '"', " ", " = ", "—"]
PLACES = [r"\b", r"\b", r"\B"]
REPEATS = ["", "", "", "", "*", "+", "?", "{2}", "{0,2}", "+?"]
CHOSEN = ["^$", "x*", "^", r"\s$", r"foo\s+bar", "(?s)foo.*bar", "foo[^x]*bar"]
CHOSEN += [r"\bcaf\b", r"\bcafé\b", "(?i)CAFÉ", "(?i)привет", r"^\w+$", r"\w{12}", r"\bfoo\b.*\bbar\b"]
CHOSEN += ["(?i:FOO)_bar", "(?i)foo(?-i)_bar", "(?:import)?todo", "importx{0}", "import|größe", r"(?P<i>Foo)\("]
ENCODINGS = [("utf-8", "\n"), ("utf-8", "\r\n"), ("utf-8-sig", "\n"), ("utf-16", "\r\n")]


def text_of(random, words):
    return "".join(random.choice(WORDS) + random.choice(GAPS) for _ in range(words))


def pattern_of(random, depth=2):
    parts = []
    for _ in range(random.randint(1, 3)):
        choice = random.random()
        if choice < 0.15:
            parts.append(random.choice(PLACES))
        elif choice < 0.3 and depth:
            branches = "|".join(pattern_of(random, depth - 1) for _ in range(random.randint(1, 3)))
            parts.append(f"({random.choice(['', '?:', '?i:'])}{branches}){random.choice(REPEATS)}")
        else:
            parts.append(random.choice(random.choice([WORDS, WORDS, SETS, SIGNS])) + random.choice(REPEATS))
    return "".join(parts)


def ripgrep(folder, pattern):
    """Return None if it refuses the pattern, as it does an empty class."""
    done = subprocess.run(["rg", "--no-config", "-n", "-0", "-e", pattern, "."], cwd=folder, capture_output=True)
    rows = (row.removeprefix("./").split("\0") for row in done.stdout.decode().split("\n")[:-1])
    lines = [(file, int(rest.partition(":")[0]), rest.partition(":")[2]) for file, rest in rows]
    return None if done.returncode == 2 else sorted(lines)


@pytest.mark.skipif(not shutil.which("rg"), reason="needs ripgrep")
def test_any_pattern_finds_the_lines_that_ripgrep_finds(world, tmp_path):
    random = Random(17)
    names = [f"{folder}/f{at}.{kind}" for folder in ("src", "docs") for kind in ("txt", "md", "csv") for at in range(4)]
    clean = {name: text_of(random, 2500 if name.endswith("0.csv") else 150) for name in names}
    # The index keeps grams only from a megabyte on, and a match may lie across the border of two blocks.
    for at in range(3):
        clean[f"large{at}.txt"] = "".join(f"{'~' * 340}\n" * 15 + text_of(random, 2) + "\n" for _ in range(75))
    saved = {}
    for at, (name, text) in enumerate(clean.items()):
        encoding, line_end = ENCODINGS[at % 4 if name in names else 0]
        saved[name] = text.replace("\n", line_end).encode(encoding)
    root = world.repository(saved)
    client = world.client(root)
    client.search("foo")
    edits = {name: text_of(random, 150).encode() for name in ("src/f0.txt", "src/f1.csv", "new.txt")}
    write(root, edits)
    write(tmp_path, {name: text.encode() for name, text in clean.items()} | edits)

    # Anchors stand only at the ends: ripgrep 13 misses some empty lines for a `$` before a `^`.
    drawn = [random.choice(["", "", "^"]) + pattern_of(random) + random.choice(["", "", "$"]) for _ in range(130)]
    compared = 0
    for pattern in CHOSEN + drawn:
        expected = ripgrep(tmp_path, pattern)
        if expected is None:
            continue
        offset = random.randrange(len(expected)) if len(expected) > 300 else 0
        reply = client.search(regex_operator(pattern), groupBy="line", limit=300, offset=offset)
        found = [(match["file"], match["line"], match["text"]) for match in reply["matches"]]
        assert (reply["matchCount"], found) == (len(expected), expected[offset : offset + 300]), pattern
        compared += bool(expected)
    assert compared > 100
