"""Comments that tools act on count as code, and other comments do not."""

import pytest

from satori.extract.directives import Directives
from satori.languages import load_language
from satori.source.filetypes import language_of
from tests.extracting import extract

GO = "package a\n\nfunc g() {}\n\n"

# A file, its text with a hole, two fillings, and the anchors that tell them apart. The empty name is the file's.
CHANGES = [
    ("a.go", GO + "// Doc.\n//go:embed %s\n\nvar f string\n", "a.txt", "b.txt", {"", "f"}),
    ("a.go", GO + "var (\n\t%s\n\tf string\n\th string\n)\n", "// Doc.", "//go:embed a", {"", "f"}),
    ("a.go", GO + "%s\nfunc f() {}\n", "//export f", "// export f", {"", "f"}),
    ("a.go", "//go:build %s\n\n" + GO, "linux", "!linux", {"", "g"}),
    ("a.go", GO + "//go:generate %s\nfunc f() {}\n", "a", "b", {""}),
    ("a.go", 'package a\n\n/*\n#cgo LDFLAGS: %s\n*/\nimport "C"\n\nfunc g() {}\n', "-la", "-lb", {""}),
    ("a.go", 'package a\n\n// #include <%s>\n// int b;\nimport "C"\n', "a.h", "b.h", {""}),
    ("a.go", GO + "func f() {\n\tg()\n\t// Output:\n\t// %s\n}\n", "1", "2", {"", "f"}),
    ("a.ts", '/// <reference types="%s" />\nfunction f() {}\n', "a", "b", {""}),
    ("a.ts", "function f() {\n%s\n}\n", "// @ts-ignore\na()\nb()", "a()\n// @ts-ignore\nb()", {"", "f"}),
    ("a.ts", "%s\nimport a from 'a'\nfunction f() {}\n", "// @ts-expect-error", "", {""}),
    ("a.js", "function f() { import(/* webpackChunkName: '%s' */ 'a') }\nfunction g() {}\n", "a", "b", {"", "f"}),
    ("a.js", "const f = %s make()\n", "/* @__PURE__ */", "/* Pure. */", {"", "f"}),
    ("a.tsx", "/** @jsxImportSource %s */\nimport a from 'a'\nfunction f() {}\n", "react", "preact", {"", "f"}),
    ("a.rb", "# frozen_string_literal: %s\nrequire 'a'\ndef f\nend\n", "true", "false", {"", "f"}),
    ("a.py", "#!/usr/bin/%s\ndef f(): pass\n", "python2", "python3", {""}),
    ("a.py", "# -*- coding: %s -*-\ndef f(): pass\n", "latin-1", "utf-8", {""}),
    ("a.py", "# /// script\n# dependencies = [%s]\n# ///\ndef f(): pass\n", "'a'", "'b'", {""}),
    ("a.hs", "{-# LANGUAGE %s #-}\nf = 1\n", "Strict", "CPP", {"", "f"}),
    ("a.hs", "f = 1\n{-# %s f #-}\n\ng = 2\n", "INLINE", "NOINLINE", {"", "f"}),
    ("a.php", '<?php\n/**\n * @Route("%s")\n */\nfunction f() {}\nfunction g() {}\n', "/a", "/b", {"", "f"}),
    ("a.sql", "SELECT /*+ INDEX(t %s) */ a FROM t;\n", "one", "two", {""}),
    ("a.sql", "%s;\n", "-- +goose Down\nDROP a;\nDROP b", "DROP a;\n-- +goose Down\nDROP b", {""}),
    ("a.swift", "// swift-tools-version:%s\n", "5.9", "6.0", {""}),
    ("a.dart", "// @dart=%s\n", "2.9", "3.0", {""}),
    ("a.scala", "//> using scala %s\n", "2", "3", {""}),
    ("a.sh", "#!/bin/sh\n#SBATCH --mem=%s\n", "1G", "2G", {""}),
    ("Dockerfile", "# syntax=docker/dockerfile:%s\nFROM a\n", "1", "2", {""}),
    ("a.v", "// synthesis %s\nwire a;\n", "translate_off", "translate_on", {""}),
    ("a.css", "%s { c: d }\n", "a .b", "a.b", {""}),
    ("a.css", "@media print { %s { c: d } }\n", "a :hover", "a:hover", {""}),
    ("a.css", "%s { e: f }\n", "a .b { c: d } a.b", "a.b { c: d } a .b", {""}),
    ("a.scss", "a { %s { c: d } }\n", "& .b", "&.b", {""}),
    ("a.vue", "<style scoped>\n%s { c: d }\n</style>\n", "a [b]", "a[b]", {""}),
    # These are no changes.
    ("a.go", GO + "// %s\n//go:embed a\nvar f string\n", "Doc.", "See //go:embed b.", set()),
    ("a.go", 'package a\n\n// %s\n\nimport "C"\n', "One.", "Two.", set()),
    ("a.ts", "function f() {\n%s\n}\n", "// @ts-ignore old\na(b)", "\t// @ts-ignore new\n// Why.\na(\nb,\n);", set()),
    ("a.py", "def f():\n    return 1  %s\n", "# noqa", "# type: ignore", set()),
    ("a.hs", "%s\nf = 1\n", "{-# LANGUAGE B, A #-}", "{-# LANGUAGE A #-}\n{-# LANGUAGE B #-}", set()),
    ("a.css", "%s\n", "a .b>.c,d [e='f']{g:h .5s}", '/* a .z { */\na\n  .b > .c,\nd [e="f"] {\n  g: h 0.5s;\n}', set()),
]


def digests(name, source):
    text, language = source.encode(), language_of(name)
    directives, symbols = (
        Directives(text, load_language(language).directives),
        extract(text, language, name[name.rfind(".") :]).symbols,
    )
    found, previous = {"": directives.of_file()}, 0
    for symbol in symbols:
        found[symbol.name] = directives.of_symbol(symbol.name, symbol.start_line, symbol.end_line, previous)
        previous = symbol.end_line
    return found


@pytest.mark.parametrize(("name", "source", "one", "other", "wanted"), CHANGES)
def test_a_change_counts_for_the_anchors_that_it_affects(name, source, one, other, wanted):
    before, after = digests(name, source % one), digests(name, source % other)
    assert {anchor for anchor in before if before[anchor] != after[anchor]} == wanted


def test_code_without_directives_has_no_digest_of_them():
    assert digests("a.rs", "#![no_std]\n// A comment.\nfn f() {}\n") == {"": "", "f": ""}
