"""Holds the depths, scales and bonuses that ranking depends on. The signals' weights are learned: see `learned.py`.

Where there are three values, they are for a topic, a change in a line, and a report.
"""

import numpy as np
from msgspec import Struct, field
from numpy.typing import NDArray

Scores = NDArray[np.float64]


class Weights(Struct):
    # Candidates.
    terms: int = 40  # How many of a long query's terms are searched for.
    telling: float = 0.5  # A term's weight is its rarity times this power of the chance that the right code has it.
    name_field: float = 0.6  # For BM25, a term in the owner's or the file's name, against one in the body.
    lexical_depths: tuple[int, ...] = (150, 400, 600)
    title_depth: int = 150  # A report's title is also searched alone.
    dense_depth: int = 100
    min_cosine: float = 0.35  # Below it, a chunk with none of the query's words is noise.
    seeds: int = 6  # A report's best matches, whose files and callees are candidates too.
    long_file: int = 600  # In chunks. A longer one is not taken whole.
    called: float = 0.5  # What a callee of those counts for, against a symbol that the report names.
    namesakes: int = 12  # A name that more symbols or files have suggests none.
    read_depths: tuple[int, ...] = (48, 160, 400)  # How many of the best candidates have their names and text read.
    read_repeats: tuple[float, ...] = (1.0, 0.0, 0.0)  # How far a file's later chunks yield to other files in that.
    read_aside: int = 3  # How many tests and docs are read besides.
    weak_results: int = 5  # How many are worth showing for a name or a path that is not there.

    # What the signals are made with.
    hint: float = 0.7  # What a word's abbreviation, initial or compound counts for, against the word.
    initialled_words: int = 16  # Only the query's first words are taken to have initials.
    pair_gap: int = 2  # Words are still neighbours with one between them.
    few_rare_words: float = 0.3  # The rare words of a title that has hardly any are not all of it.
    least_lead: float = 0.05  # A smaller lead in cosine is not scaled up to the whole signal.
    agreeing_dense: float = 0.6  # Cosine against BM25, in whether a chunk matches well.
    agreeing_power: float = 4.0  # How near the best it must be.
    saturation: float = 0.3  # The count at which a word is worth half,
    saturation_by_length: float = 0.9  # and what a text of the usual length adds to that.
    usual_owner: int = 150  # In words.
    only_named: float = 0.3  # What a name in a report's prose lends its callees, against one in its title too.
    member_lag: float = 2.0  # How far behind its type a member may be, and still take its place.
    trading_depth: int = 15  # Only a type among this many of the best chunks gives it up.
    unlikely: float = 1e-4  # A smaller chance lends next to nothing.
    long_owner: int = 1000  # In lines. Sizes count by their logarithm, up to such a bound.
    long_name: int = 6  # In words.
    many_branches: int = 60
    small_file: int = 150  # In terms.
    large_file: int = 20_000

    # Evidence that is set by what a scope promises, and is not learned. A unit more is e times as likely.
    legacy: float = -3.0  # A secondary file, such as a vendored copy or a changelog, unless the query asks for one.
    platform: float = -3.0  # Code for one platform, which the query does not name.
    stub: float = -1.5  # It repeats the definitions of another file, with their types.
    private: float = -0.8  # Under `internal/`, or named with an underscore.
    # These five hold in `runtime`.
    config: float = -1.0
    docs: float = -5.5
    test: float = -5.5
    example: float = -3.5
    generated: float = -2.5
    named_test: float = -4.0  # A file that is named as a test, if the query only speaks of testing.
    wanted_test: float = 10.0  # The query asks for tests.
    pointer: float = 2.0  # A factor for a bonus below `exact_tier`.
    repeats: tuple[float, ...] = (0.0, -3.5, -5.0, -6.0)  # For a file's first, second, third and any later result.
    repeat_factors: tuple[float, ...] = (1.0, 0.05, 0.05)  # A topic spans files. A change is mostly within one.

    # Which of several repositories a query is about.
    vocabulary: tuple[float, float] = (1.9, 0.4)  # The evidence from its terms in bodies, and in names.
    use_power: float = 0.5  # A term's use in one grows by this power of the chunks that have it,
    size_power: float = 0.75  # and falls by this power of all its chunks,
    small_repository: int = 500  # with this many more, so that one mention in a tiny one says little.
    foreign_words: float = 0.05  # The chance that a query's word is not from the code that it is about.
    least_for_repository: float = -10.0
    focus: float = 0.7  # A factor for that evidence, in how far a repository's own statistics tell a term's rarity.
    # After reading, its best result's evidence is the sum of these, each times what it names.
    vocabulary_after_reading: float = 0.8
    best_chunk: float = 0.4  # That result's own evidence.
    best_file: float = 5.0  # The highest `words` of its files.
    size: float = -0.7  # The logarithm of its chunks. A large one has more chances to match by accident.
    outside_clones: float = 0.1  # A root with a larger share of its chunks outside its clones is ranked as one.

    # Nothing matches well if the signals that read the query's words in names and text sum to too little.
    spelling: dict[str, float] = field(
        default_factory=lambda: {
            "coverage": 2.7,
            "name": 1.2,
            "folder": 1.0,
            "siblings": 1.0,
            "words": 1.6,
            "pairs": 0.7,
        }
    )
    enough: tuple[float, ...] = (0.0, 2.5, 1.7, 1.0)  # For one word, two, three, and more. Few meet by chance.
    missing_words: float = 5.7  # That much more is needed, times the share of its words that no file has.

    # The first result is clearly the answer if it leads all others by this much.
    clear_leads: tuple[float, ...] = (1.5, 2.0, 3.0)  # In evidence. A long text makes leads larger.
    clear_exact_lead: float = 1.1  # A factor between bonuses: a class leads a method of its name, and no other class.

    # Relevance is the evidence, squeezed to between 0 and 4. A score is that, plus the bonus for exact evidence.
    best: float = 11.0  # The best candidate's evidence.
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
    local_definition: float = 0.86  # A function within a function.
    repeated_definition: float = 0.97  # Its file has defined the name before.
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
