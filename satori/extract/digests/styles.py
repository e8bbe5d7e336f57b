"""What each language's formatters may change, by type of node."""

import re

from satori.extract.digests import literals, rewrites
from satori.extract.digests.rewrites import inside, ungrouped, without
from satori.extract.digests.walk import Rewrite, Style

# Grammars name these nodes alike, so most languages need no table. The first match wins.
_BY_NAME: tuple[tuple[re.Pattern[str], Rewrite], ...] = (
    (re.compile(r"comment$|^haddock$|^line_continuation$"), rewrites.nothing),
    (re.compile(r"^parenthesized_(expression|type)$"), ungrouped),
    (
        re.compile(
            r"^(?!interpolation).*(string|heredoc|nowdoc|regex|sigil|char|character|rune)(_literal|_body|_expression|list)?$"
        ),
        literals.verbatim,
    ),
    (re.compile(r"(integer|float|floating_point|number|real|^int|^hex|imaginary)(_literal)?$"), literals.any_case),
)


def _guess(kind: str) -> Rewrite | None:
    return next((rewrite for pattern, rewrite in _BY_NAME if pattern.search(kind)), None)


def _style(
    table: dict[str, Rewrite], *, optional_semicolons: bool = True, tuples: str = "", declaring: str = ""
) -> Style:
    by_kind = {kind: rewrite for kinds, rewrite in table.items() for kind in kinds.split()}
    return Style(by_kind, _guess, optional_semicolons, frozenset(tuples.split()), frozenset(declaring.encode().split()))


_PYTHON = _style(
    {
        "string concatenated_string": literals.python_string,
        "interpolation": literals.python_hole,
        "format_specifier": literals.verbatim,
        "integer float": literals.number,
        "tuple tuple_pattern with_clause import_from_statement future_import_statement": ungrouped,
        "argument_list": rewrites.python_arguments,
        "subscript generic_type": rewrites.subscript,
        "if_statement": rewrites.if_chain,
        "except_clause": rewrites.except_clause,
        "binary_operator": rewrites.python_operation,
        "union_type": rewrites.union,
    },
    tuples="tuple tuple_pattern tuple_expression expression_list pattern_list subscript generic_type case_clause",
)
_SCRIPT = _style(
    {
        "string": literals.script_string,
        "template_literal_type": literals.verbatim,
        "number": literals.number,
        "parenthesized_expression": rewrites.script_parentheses,
        "empty_statement": inside("for_statement", literals.verbatim),
        "formal_parameters": inside("arrow_function", ungrouped),
        "arguments": inside("new_expression", rewrites.if_not_empty),
        "binary_expression": rewrites.logical_chain,
        "union_type intersection_type": rewrites.no_leading_operator,
        "object_type interface_body": without(","),
        "pair pair_pattern method_definition field_definition public_field_definition": rewrites.bare_key,
        "property_signature method_signature enum_assignment": rewrites.bare_key,
        "jsx_element": rewrites.jsx_children,
    },
    declaring="export declare const let var",
)
_RUST = _style(
    {
        "string_literal": literals.continued_string,
        "block": rewrites.rust_block,
        "expression_statement": rewrites.rust_statement,
        "match_arm closure_parameters": without(","),
        "or_pattern": rewrites.no_leading_operator,
    },
    optional_semicolons=False,
    tuples="tuple_expression tuple_type tuple_pattern",
)
_PLAIN = _style({})

_STYLES: dict[str, Style | None] = {
    "python": _PYTHON,
    **dict.fromkeys(("javascript", "typescript", "vue", "svelte"), _SCRIPT),
    "rust": _RUST,
    "ruby": _style({"string": literals.either_quote}, tuples="left_assignment_list"),
    "lua": _style({"string": literals.either_quote}),
    "php": _style({"string encapsed_string": literals.either_quote}, optional_semicolons=False),
    "dart": _style({"string_literal": literals.either_quote}, optional_semicolons=False, tuples="record_literal"),
    **dict.fromkeys(
        ("java", "csharp"), _style({"binary_expression": rewrites.joined_strings}, optional_semicolons=False)
    ),
    "zig": _style({}, optional_semicolons=False),
    "go": _style({}, declaring="const var"),
    # Their trees leave out too much, and their formatters move only white space.
    **dict.fromkeys(("c", "cpp")),
}


def style_for(language: str) -> Style | None:
    """None if its lexer reads it better than its grammar."""
    return _STYLES.get(language, _PLAIN)
