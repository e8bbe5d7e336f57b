"""Searches for pasted issues. What should win is compared with a twin that lacks the one thing, and wins a tie."""

import re

import pytest
from harness import codes, ids
from hypothesis import example, given, settings
from hypothesis import strategies as st

from satori.search.query.cutting import KEY_BYTES, Words, key_range
from satori.search.query.parsing import parse_query
from satori.search.query.passages import passages_of
from satori.store.terms import spaced, terms_of, unaccented

# It makes a text a report, and no file has its words.
PROSE = "We noticed this yesterday after upgrading, and nobody here can explain why it happens every single time."


def function(name, *lines):
    return f"def {name}(item):\n" + "".join(f"    {line}\n" for line in lines) + "\n\n"


def twins(folder, *lines):
    """Return two files whose functions differ only in their names."""
    return {
        f"{folder}/{file}.py": function(f"{folder}_{name}", *lines) for file, name in (("aa", "ant"), ("zz", "yak"))
    }


FILES = {
    "shop/basket.py": '''class ShoppingBasket:
    """A shopping basket, with its coupons and its products."""

    def add_product(self, product):
        self.products.append(product)

    def apply_coupon(self, coupon):
        if coupon.expired:
            return self.price
        return self.price - coupon.discount
''',
    "sky/zeppelin.py": function("inflate", "return item.zeppelin.helium"),
    "forms/checklist.py": function("checklist", "return item.searched.duplicates.reproduce.environment"),
    "forms/versions.py": function("versions", "return item.numpy.pandas.scipy"),
    "mail/queue.py": function("flush_outbox", "return post_yak(item)"),
    **twins("post", "return item.envelope"),
    "tests/test_tides.py": function("test_lunar_eclipse_tide", "assert sea_yak(item).lunar.eclipse"),
    **twins("sea", "return item.tide"),
    **twins("kiln", "return item.pottery"),
    "c/aa.h": "int grind(int pepper, int mill);\n",
    "c/aa.hpp": "int grind(int pepper, int mill);\n",
    "c/zz.cpp": "int grind(int pepper, int mill) {\n  return 1;\n}\n",
    "door/latch.py": function(
        "refuse",
        "raise Jammed(",
        '    f"The latch of {item} is jammed.\\n"',
        '    "Somebody has painted over the hinge, so the door cannot swing until "',
        '    "a carpenter has scraped the paint away and oiled the hinge again."',
        ")",
    ),
    "web/links.py": function("parseURLs", "return item") + function("shouldWarmCache", "return item"),
    "web/rows.py": function("listIDs", "return item"),
    "world/fr.py": function("un", "return item  # Génère le résumé de la séance"),
    "world/ru.py": function("dva", "return item  # Сохранить Сессию"),
    "web/door.js": "function slam(door) {\n  throw new Error(door.why)\n}\n",
}
ANT, YAK = "kiln/aa.py::kiln_ant", "kiln/zz.py::kiln_yak"
TRACE = 'Traceback (most recent call last):\n  File "/srv/kiln/zz.py", line 2, in kiln_yak\n    crack()\nOSError: 5'


@pytest.fixture(scope="module")
def root(_shared_world):
    return _shared_world.repository(FILES)


@pytest.fixture
def client(world, root):
    return world.client(root)


def leads(reply, winner, loser):
    found = ids(reply)
    return winner in found and loser not in found[: found.index(winner)]


def is_exact(client, query):
    return client.search(query, debug=True)["results"][0]["signals"]["exact"] > 0


def test_a_member_leads_the_class_that_is_named(client):
    reply = client.search(f"ShoppingBasket gives no discount for an expired coupon\n{PROSE}")
    assert ids(reply)[0] == "shop/basket.py::ShoppingBasket.apply_coupon"


def test_a_word_in_the_middle_of_a_long_issue_counts(client):
    letters = "bcdfghjklm"
    before, after = (" ".join(f"{start}{a}{b}o" for a in letters for b in letters) for start in ("qu", "vy"))
    reply = client.search(f"Something broke\n{before}\nMy zeppelin has lost its helium.\n{after}")
    assert ids(reply)[0] == "sky/zeppelin.py::inflate"


@pytest.mark.parametrize("title", ["The zeppelin sinks\n", ""])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_templates_boilerplate_and_versions_do_not_count(client, title, newline):
    form = (
        f"{title}<!-- Fill in the checklist -->\n### Checklist\n- [x] I searched for duplicates\n"
        f"### How to reproduce\nMy zeppelin sinks.\n{PROSE}\n**Environment**\nnumpy: 1.26.4\npandas==2.2\n- scipy 1.13"
    )
    reply = client.search(form.replace("\n", newline), debug=True)
    assert ids(reply)[0] == "sky/zeppelin.py::inflate"
    assert all(each["signals"]["lexical"] == 0 for each in reply["results"] if each["file"].startswith("forms/"))
    assert "zeppelin" in passages_of(form).title


def test_a_heading_may_be_the_title():
    assert "zeppelin" in passages_of(f"## The zeppelin sinks\n### What happened\n{PROSE}").title


def test_what_the_named_code_calls_is_lifted(client):
    reply = client.search(f"`flush_outbox` loses the envelope\n{PROSE}")
    assert leads(reply, "post/zz.py::post_yak", "post/aa.py::post_ant")


def test_the_code_under_a_matching_test_is_lifted(client):
    reply = client.search(f"Wrong tide in a lunar eclipse\n{PROSE}")
    assert leads(reply, "sea/zz.py::sea_yak", "sea/aa.py::sea_ant")


@pytest.mark.parametrize("clue", [f"```\n{TRACE}\n```", TRACE, "See kiln/zz.py:2 please."])
def test_a_place_in_a_report_is_a_clue_and_no_exact_match(client, clue):
    report = f"The pottery breaks\n{PROSE}\n"
    assert leads(client.search(report), ANT, YAK)
    assert ids(client.search(report + clue))[0] == YAK and not is_exact(client, report + clue)


@pytest.mark.parametrize(
    ("trace", "wanted"),
    [
        (TRACE, YAK),
        (f"{TRACE}\n\n{PROSE}", YAK),
        (f"Error: 5\n{PROSE}\n    at slam (/srv/web/door.js:2:9)", "web/door.js::slam"),
        (f"thread 'main' panicked at kiln/zz.py:2:5:\n{PROSE}", YAK),
        (f"panic: 5\n{PROSE}\n\ngoroutine 1 [running]:\nmain.kiln_yak()\n\t/srv/kiln/zz.py:2 +0x2b", YAK),
    ],
)
def test_a_bare_traceback_is_exact_however_long_its_message(client, trace, wanted):
    assert ids(client.search(trace))[0] == wanted and is_exact(client, trace)


def test_an_error_as_the_title_leaves_a_report_one():
    assert passages_of(f"panic: 5\n{PROSE}").is_report
    assert passages_of(f"OSError: 5\n{PROSE}\n{TRACE}").is_report
    assert passages_of(f"Error: 5\n{PROSE}\n```\n    at slam (door.js:2:9)\n```").is_report


def test_a_long_message_is_exact_unless_a_report_only_quotes_it(client):
    message = (
        "The latch of shed is jammed.\nSomebody has painted over the hinge, so the door cannot swing until "
        "a carpenter has scraped the paint away and oiled the hinge again."
    )
    assert ids(client.search(message))[0] == "door/latch.py::refuse" and is_exact(client, message)
    assert not is_exact(client, f"{PROSE}\n{message}\n{PROSE}")


@pytest.mark.parametrize("query", ["grind pepper in a mill", f"The mill does not grind pepper\n{PROSE}"])
def test_declarations_yield_to_the_definition_in_any_header(client, query):
    assert [each["file"] for each in client.search(query)["results"]][:3] == ["c/zz.cpp", "c/aa.h", "c/aa.hpp"]


def test_what_looks_like_a_filter_in_a_pasted_log_is_text(client):
    reply = client.search(f"The zeppelin sinks\n{PROSE}\n" + "GET path:/flights kind:class 200\n" * 40)
    assert ids(reply)[0] == "sky/zeppelin.py::inflate" and "UNKNOWN_OPERATOR" in codes(reply)


@pytest.mark.parametrize("query", ["a {} b\nc\nd", "\na {} b\nc\nd", "a\n{}\nb", "a\nb\nc {}\n", "a\nb {} c"])
def test_a_filter_may_go_with_pasted_lines(query):
    parsed = parse_query(query.format("path:sky lang:py"))
    assert (parsed.paths, parsed.languages, parsed.warnings) == (["sky"], ["python"], [])


@pytest.mark.parametrize(
    ("query", "wanted"),
    [
        ("where are urls parsed", "web/links.py::parseURLs"),
        ("where is shouldWarmCache 🙏", "web/links.py::shouldWarmCache"),
        ("where is “shouldWarmCache” item", "web/links.py::shouldWarmCache"),
        ("list the ids", "web/rows.py::listIDs"),
        ("séance résumé", "world/fr.py::un"),
        ("seance resume", "world/fr.py::un"),
        ("сессию сохранить", "world/ru.py::dva"),
    ],
)
def test_words_are_read_as_they_were_indexed(client, query, wanted):
    reply = client.search(query)
    assert ids(reply)[0] == wanted and codes(reply) == []


def texts_of(*pieces):
    return st.lists(st.sampled_from(pieces), max_size=12).map("".join)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(texts_of(*"ABZabsz09_ .\n@[`{", "HTTP", "Server", "URLs", "international"), max_size=4))
@example(["parseURLs", "", "IDsOf HTTPServer", "ABsent As"])
def test_texts_are_cut_into_the_words_that_the_index_has(texts):
    words = Words([text.encode() for text in texts])
    expected = [
        (at, len(word), key_range(word[:KEY_BYTES].encode())[0])
        for at, text in enumerate(texts)
        for word in spaced(text).split()
    ]
    assert list(zip(words.text.tolist(), words.length.tolist(), words.key.tolist(), strict=True)) == expected
    identifiers = [at for at, text in enumerate(texts) for _ in re.findall(r"[^\W_]+(?:_[^\W_]+)*", text)]
    assert words.identifiers().text.tolist() == identifiers


@settings(derandomize=True, max_examples=200, deadline=None)
@given(texts_of("résumé", "re\u0301sume\u0301", "Сессий", "保存", "저장", "ガス", "warmCache", "ﬁle", *" ’“🙏—"))
def test_a_text_keeps_its_terms_without_its_accents(text):
    assert terms_of(unaccented(text.encode())) == terms_of(text.encode())
