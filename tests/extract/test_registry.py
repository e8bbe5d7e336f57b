"""A language's record names its parts as text, so only loading them shows that they are there."""

import subprocess
import sys

import pytest

from satori.extract.directives import Directives
from satori.graph.resolving.policy import Policy
from satori.languages import folders, load_language, others
from satori.source.filetypes import categories
from tests.extracting import code_digests, extract


def test_every_record_is_of_a_language_that_files_can_have():
    described = [*folders(), *(language.name for language in others.LANGUAGES)]
    assert len(set(described)) == len(described)
    assert set(described) <= categories().keys()


@pytest.mark.parametrize("name", sorted(categories()))
def test_every_part_that_a_record_names_loads(name):
    language = load_language(name)
    assert language.name == name
    assert language.has_outlines == (name in folders())
    assert extract(b"a = 1\n", name).chunks
    assert code_digests(b"a = 1\n", name)[""] != code_digests(b"a = 2\n", name)[""]
    assert Directives(b"#!/bin/sh\n", language.directives).of_file()
    if language.policy:
        assert issubclass(language.policy(), Policy)
    if language.habits and language.habits.import_finder:
        assert callable(language.habits.import_finder())


def test_the_records_load_no_grammar_reader_or_resolver():
    program = "import sys, satori.languages; satori.languages.all_conventions(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    assert "satori.languages.zig" in loaded
    heavy = {"tree_sitter", "numpy", "syntax", "reader", "resolving"}
    assert [module for module in loaded if heavy.intersection(module.split("."))] == []
