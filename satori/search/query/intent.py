"""Works out what kind of code a query asks for. Unless it says otherwise, that is the current implementation."""

import re

import numpy as np

from satori.search.weights import WEIGHTS, Scores
from satori.source.filetypes import ROLES

# "Tests for the parser" wants tests. "The test client" may not, so there a test is only not held back.
_OF = (
    r"(?: (?:(?:that |which )?(?:cover|check|verif[yi]|exercis)(?:e?s|e|ing)?|for|of|that|which|where|about|on|cases?))"
)
_WANTS_TESTS = re.compile(
    rf"\b(?:(?:tests?|^specs?){_OF}|(?:unit|integration|regression|end-to-end|e2e|which) (?:test|spec)s?{_OF}?"
    rf"|what tests?{_OF}?|do we test|^tests|tests$|tested)\b(?![/.]\w)",
    re.IGNORECASE,
)
_TESTS_AS_VERB = re.compile(r"\bthat tests (?:for|if|whether)\b")
_NAMES_ROLE = {
    "test": re.compile(r"\b(?:test(?:s|ed|ing)?|specs|fixtures?)\b|\btest_"),
    "docs": re.compile(r"\b(?:docs|document(?:ed|ation)|readme|changelog|tutorial|guide)\b"),
    "example": re.compile(r"\b(?:examples?|demos?|benchmarks?)\b"),
    "config": re.compile(r"\b(?:ci|workflows?|makefile|dockerfile|toml|yaml)\b"),
}
_NAMES_SECONDARY = re.compile(r"\b(?:legacy|deprecat|obsolete|compat|vendor|third.party|changelog|release)")
_PLATFORM_NAMES = {
    "win": r"win(?:dows|32|64)?\b",
    **dict.fromkeys(("darwin", "macos", "osx"), "darwin|mac ?os|os ?x"),
    **dict.fromkeys(("solaris", "sunos"), "solaris|sunos|illumos"),
    "bsd": "[a-z]*bsd",
}
_VERSION = re.compile(r"\bv\d++")


class Intent:
    def __init__(self, title: str, scope: str) -> None:
        """Only the title is read. What follows it is evidence, and asks for nothing."""
        text = _TESTS_AS_VERB.sub("", title)
        self.subject, wants_tests = _WANTS_TESTS.subn("", text)  # The title without its request for tests.
        text = text.lower()
        self.wants_secondary = bool(_NAMES_SECONDARY.search(text))
        self._text = text
        self.versions = set(_VERSION.findall(text))  # As their folders are named.
        roles = dict.fromkeys(ROLES, 0.0)
        if scope == "runtime":
            roles |= {role: getattr(WEIGHTS, role) for role in ROLES if role != "source"}
            roles |= {role: 0.0 for role, words in _NAMES_ROLE.items() if words.search(text)}
        self.speaks_of_testing = scope == "runtime" and not wants_tests and not roles["test"]
        if wants_tests:
            roles["test"] = WEIGHTS.wanted_test
        self.roles: Scores = np.array(list(roles.values()))  # What each role adds to a chunk's evidence.
        # Whether code and config come first already when candidates are gathered.
        self.favours_code = all(roles[role] < 0 for role in ("test", "docs", "example"))

    def names_platform(self, platform: str) -> bool:
        """Tell whether the query speaks of a platform, which is given as paths spell it."""
        return bool(re.search(rf"\b(?:{_PLATFORM_NAMES.get(platform, platform)})", self._text))
