"""Every number that ranking depends on. BM25 and cosine are each scaled so that a query's best chunk scores 1."""

from msgspec import Struct


class Weights(Struct):
    # Candidates.
    lexical_depth: int = 150
    dense_depth: int = 100
    weak_results: int = 5  # How many are worth showing when nothing matches well.
    min_cosine: float = 0.35  # Below it, a chunk with none of the query's words is noise.

    # A chunk's relevance.
    lexical: float = 1.0
    name_field: float = 0.35  # A term in the owner's or the file's name, against one in the body.
    dense: float = 0.8
    owner_name: float = 0.9  # Times the share of the name that the query covers, and of the query that the name covers.
    name_depth: int = 60  # How many of the best candidates that is worked out for.

    # Its file's.
    agreement: float = 0.8  # Other chunks of the file match too.
    agreement_decay: float = 0.6  # What each further one counts, against the one before.
    file_name: float = 0.35  # The query's words cover the file's name.
    abbreviation: float = 0.7  # A factor: a part of that name only begins a word, as `auth` does.
    folder_name: float = 0.1

    # Factors for what owns no behaviour.
    prototype: float = 0.8
    top_level: float = 0.85  # Imports and the like, in a file that has definitions.

    # Factors by role, in the `runtime` scope.
    config: float = 0.85
    docs: float = 0.55
    test: float = 0.5
    test_when_asked: float = 0.9  # The query speaks of tests.
    example: float = 0.55
    generated: float = 0.6

    # Exact evidence. Relevance stays under 4, so each of the large ones is a tier of its own.
    exact_tier: float = 2.0  # A bonus from this up counts as exact.
    frame: float = 600.0  # A traceback's innermost frame in the repository.
    outer_frame: float = 0.66  # A factor for each frame further out, steep enough that no role reorders them.
    last_frame: float = 20.0  # What no frame falls below.
    path: float = 120.0  # The whole query is this file's path.
    path_tail: float = 0.7  # A factor: only the end of its path.
    short_file: float = 0.8  # A factor: the query has a line past its end.
    definition: float = 60.0  # The whole query is this symbol's name. The factors that follow order several.
    guest_definition: float = 0.97  # Its file is not named for it, or the query spells only a part of its path.
    inner_definition: float = 0.96  # A type within another definition.
    value_definition: float = 0.93  # A function, a constant or a macro.
    member_definition: float = 0.86  # A method.
    minor_definition: float = 0.75  # A field, a constructor or a prototype.
    copied_definition: float = 0.9  # In a legacy or vendored folder, or a stub.
    indirect_definition: float = 0.5  # The name before its last dot is not that of what directly holds it.
    loose_definition: float = 0.45  # The same but for case, underscores or a leading `$`.
    stray_definition: float = 0.3  # None of the names before its last dot fits.
    aside: float = 0.72  # A factor for a definition or a key in a test, an example or a document.
    module: float = 32.0  # The whole query is this file's name without its extension, or its dotted path.
    word_module: float = 0.1  # A factor: the query is one plain word.
    entry: float = 36.0  # The query is `Holder.name`, and a line of that holder, though no symbol, sets the name.
    key: float = 46.0  # The whole query is this config key, with all the keys around it.
    key_tail: float = 0.75  # A factor: only its last parts.
    word_key: float = 0.35  # A factor: the query is one plain word.
    template: float = 18.0  # Of all string literals, these spell the most of the query.
    template_share: float = 0.5  # How much of it they must spell, unless they are a sentence.
    template_enough: float = 0.75  # Once they spell this much, no better ones are looked for.
    template_words: int = 4  # What makes a sentence.
    sentence_share: float = 0.35  # How much of the query a sentence must spell, if nothing accounts for the rest.
    plain_depth: int = 12  # How many of BM25's best are read for that if the query is plain words.
    message_depth: int = 120  # How many at most, if it reads like a message.
    probe_depth: int = 40  # How many chunks that have three of its words are read, if those fail.
    clause_depth: int = 500  # How many that have all the words between two of its colons, if those fail too.
    literal: float = 8.0  # The text holds the whole query, and that is more than a few plain words.
    declared: float = 3.6  # A factor: the query is a name, and a line that no outline covers seems to define it.
    quoted: float = 2.8  # A factor: the query is one word, such as a flag or an error's code, and all of a string.
    loose_literal: float = 0.6  # A factor: the same but for case.
    exact_by_role: float = 0.2  # How much of a role's factor also applies to exact evidence.
    message: float = 4.0  # Times the squared share of a message's words that the text holds in runs of three.
    phrase: float = 0.1  # It holds the whole query, a few plain words.
    mention: float = 0.6  # A path, a name that looks like code, or a quotation within a longer query.

    # Each further result from one file is worth this much of the one before, exact evidence aside.
    repeat: float = 0.7
    max_repeats: int = 4

    # The reranker. The largest lead that it can overturn, as a share of the range of the candidates' scores.
    rerank: float = 0.3


WEIGHTS = Weights()
