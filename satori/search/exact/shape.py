"""Tells a name, a piece of code, a phrase and a question apart by how a query is written."""

import re

from satori.search.exact.messages import complains
from satori.search.exact.names import name_parts
from satori.search.query.parsing import unquoted

LOOKS_LIKE_CODE = re.compile(r"\w_|_\w|[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}|\w(?:\.|::|#|->)\w")
_TOPIC = re.compile(r"\w++(?: [a-z]++){1,2}")  # Such as `QuerySet result caching`.
_TWO_QUOTATIONS = re.compile(r"""(["'`])(?:(?!\1).)*[^\s\\(\[=]\1[\s.,:;]""")  # Such as `'a' is not a 'b'`.
_QUESTION = re.compile(r"(?:how|what|wh(?:ere|en|ich|o|y)|find|show)\b", re.IGNORECASE)
_ONLY_NAMES = re.compile(r"[\w.]++(?: [\w.]++)++\??")
_PLAIN_WORDS = re.compile(r"[^\W_]++(?:(?:,? |['’/-])[^\W_]++)*+[?.]?")


class Shape:
    """Says what a query's text looks like, which decides the kinds of exact evidence that are worth looking for."""

    def __init__(self, written: str) -> None:
        self.text = text = written if _TWO_QUOTATIONS.match(written) else unquoted(written, "\"'`")
        self.name = name_parts(text)  # It is empty unless the text can be a qualified name.
        self.is_token = len(text.split()) == 1  # It has no spaces.
        self.is_lower_word = text.isalpha() and text.islower()
        self.is_prose = text == written and bool(_PLAIN_WORDS.fullmatch(text))  # It has only words, and no quotes.
        self.is_plain = self.is_prose and not LOOKS_LIKE_CODE.search(text)  # None of those words looks like code.
        self.is_question = bool(_QUESTION.match(text)) and (
            self.is_prose or (not complains(text) and bool(_ONLY_NAMES.fullmatch(text)))
        )

    @property
    def is_short_phrase(self) -> bool:
        """Tell whether it is so few plain words that a file may hold them in a row by chance."""
        if not self.is_prose or not self.text.isascii():
            return False
        return self.text.count(" ") < 3 if self.is_plain else bool(_TOPIC.fullmatch(self.text))

    @property
    def is_topic(self) -> bool:
        """Tell whether it describes what is wanted, and is no piece of code or of a message."""
        if self.is_question and not self.is_token:
            return True
        return self.is_plain and (self.is_token or not complains(self.text))
