"""Holds every weight that ranking depends on.

`python -m benchmarks.ranking tune` fits the signals' weights, and shows what each signal is worth.
"""

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

Scores = NDArray[np.float64]


class Weights(Struct):
    # Candidates.
    lexical_depth: int = 150
    dense_depth: int = 100
    weak_results: int = 5  # How many are worth showing for a name or a path that is not there.
    min_cosine: float = 0.35  # Below it, a chunk with none of the query's words is noise.
    name_field: float = 0.35  # For BM25, a term in the owner's or the file's name, against one in the body.
    read_depth: int = 48  # How many of the best candidates have their names and text read.

    # Signals. Each lies between 0 and 1. A chunk's evidence is their weighted sum: a unit more is e times as likely.
    lexical: float = 3.1  # BM25, against the query's best.
    dense: float = 1.0  # Cosine, against the query's best.
    coverage: float = 2.7  # The share of the query that the owner's qualified name and the path spell.
    name: float = 1.2  # The share of the owner's name that the query spells, squared.
    extent: float = 1.1  # The owner's lines.
    standalone: float = 0.7  # It is a function or a class, and not a member or top-level text.
    folder: float = 1.0  # The share of its two nearest folders' names that the query spells.
    siblings: float = 1.0  # The share of the query that the path and all the file's matching owners spell.
    words: float = 1.6  # BM25 of the file's matching chunks as one text.
    pairs: float = 0.9  # The share of the query's neighbouring words that are neighbours there too.
    agreement: float = 1.0  # How much of the file matches well.
    topic: float = 1.5  # The file's best cosine.
    bulk: float = -1.1  # The file's length: a large one matches anything somewhere.
    legacy: float = -1.6  # A secondary file, such as a vendored copy or a changelog, unless the query asks for one.
    private: float = -1.3  # Under `internal/`, or named with an underscore.
    windows: float = -2.1  # The code for Windows, unless the query asks for it.
    header: float = -1.3  # A file of declarations.

    # What the signals are made with.
    hint: float = 0.7  # What a word's abbreviation, initial or compound counts for, against the word.
    agreeing_dense: float = 0.6  # Cosine against BM25, in whether a chunk matches well.
    agreeing_power: float = 4.0  # How near the best it must be.
    saturation: float = 0.3  # For `words`, the count at which a word is worth half,
    saturation_by_length: float = 0.9  # and what a file of average length adds to that.
    long_owner: int = 1000  # In lines. Sizes count by their logarithm, up to such a bound.
    small_file: int = 150  # In terms.
    large_file: int = 20_000

    # Evidence that is set by what a scope promises, and is not fitted. The first five hold in `runtime`.
    config: float = -1.0
    docs: float = -4.5
    test: float = -4.5
    example: float = -3.0
    generated: float = -2.5
    named_test: float = -2.5  # A file that is named as a test, if the query only speaks of testing.
    wanted_test: float = 10.0  # The query asks for tests.
    role: float = 1.0  # A factor for those.
    pointer: float = 2.0  # A factor for a bonus below `exact_tier`.
    repeats: tuple[float, ...] = (0.0, -2.5, -3.0, -3.5)  # For a file's first, second, third and any later result.

    # Nothing matches well if the signals that read the query's words in names and text sum to too little.
    enough: tuple[float, ...] = (0.0, 2.5, 1.7, 0.7)  # For one word, two, three, and more. Few meet by chance.
    missing_words: float = 5.7  # That much more is needed, times the share of its words that no file has.

    # The first result is clearly the answer if it leads all others by this much.
    clear_lead: float = 2.0  # In evidence, so it is seven times as likely as the next.
    clear_exact_lead: float = 1.1  # A factor between bonuses: a class leads a method of its name, and no other class.

    # Relevance is the evidence, squeezed to between 0 and 4. A score is that, plus the bonus for exact evidence.
    middling: float = 7.0  # The evidence that makes 2.
    spread: float = 4.0

    # Exact evidence. Relevance stays under 4, so each of the large ones is a tier of its own.
    exact_tier: float = 2.0  # A bonus from this up counts as exact.
    frame: float = 600.0  # A traceback's innermost frame in the repository.
    outer_frame: float = 0.66  # A factor for each frame further out, steep enough that no role reorders them.
    last_frame: float = 20.0  # What no frame falls below.
    route: float = 200.0  # This route serves the query's URL.
    later_route: float = 0.7  # A factor for each route that fits it better.
    last_route: float = 14.0  # What no such route falls below.
    mentioned_route: float = 0.06  # A factor: the URL is among other words.
    vague_route: float = 0.025  # A factor: the route has only parameters, so text that holds the query comes first.
    handler: float = 0.85  # A factor for the best route's handler.
    path: float = 120.0  # The whole query is this file's path.
    path_tail: float = 0.7  # A factor: only the end of its path.
    short_file: float = 0.8  # A factor: the query has a line past its end.
    definition: float = 60.0  # The whole query is this symbol's name. The factors that follow order several.
    guest_definition: float = 0.97  # Its file is not named for it, or the query spells only a part of its path.
    inner_definition: float = 0.96  # A type within another definition.
    value_definition: float = 0.93  # A function, a constant or a macro.
    member_definition: float = 0.86  # A method.
    minor_definition: float = 0.75  # A field, a constructor or a prototype.
    copied_definition: float = 0.9  # In a secondary file, or a stub.
    indirect_definition: float = 0.5  # The name before its last dot is not that of what directly holds it.
    instance_definition: float = 0.9  # The same but for case, as `reply.send` for `Reply.send`.
    other_overload: float = 0.95  # Its signature lacks the arguments that the query gives.
    loose_definition: float = 0.45  # Its name is the query's but for case, underscores or a leading `$`.
    stray_definition: float = 0.3  # None of the names before its last dot fits.
    aside: float = 0.72  # A factor for a definition or a key in a test, an example or a document.
    module: float = 32.0  # The whole query is this file's name without its extension, or its dotted path.
    in_folder: float = 10.0  # The whole query is the path of a folder above this file.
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
    run_depth: int = 40  # How many chunks that have three of its words are read, if those fail.
    clause_depth: int = 500  # How many that have all the words between two of its colons, if those fail too.
    literal: float = 8.0  # The text holds the whole query, and that is more than a few plain words.
    declared: float = 3.6  # A factor: the query is a name, and a line that no outline covers seems to define it.
    quoted: float = 3.4  # A factor: the query is one word, such as a flag or an error's code, and all of a string.
    loose_literal: float = 0.6  # A factor: the same but for case.
    exact_by_role: float = 0.03  # The share of a bonus that a unit of a role's evidence adds.
    message: float = 4.0  # Times the squared share of a message's words that the text holds in runs of three.
    phrase: float = 0.1  # It holds the whole query, a few plain words.
    mention: float = 0.6  # A path, a name that looks like code, or a quotation within a longer query.
    qualified_mention: float = 3.0  # A factor: the name comes with its holder's.
    namesakes_power: float = 0.5  # A mention is shared among the symbols of that name.

    # The reranker. The largest lead that it can overturn, as a share of the range of the candidates' scores.
    rerank: float = 0.3


WEIGHTS = Weights()
