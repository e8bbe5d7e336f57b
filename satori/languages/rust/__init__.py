import re

from satori.extract.conventions import Conventions, Manifest, TestRules
from satori.extract.digests.rules import DigestRules
from satori.graph.language import Language
from satori.graph.references import delimiters
from satori.graph.references.delimiters import Delimiters
from satori.graph.references.rules import MentionRules
from satori.graph.selection.rules import ReachRules
from satori.languages.lazy import lazy, lazy_function
from satori.languages.rust.terms import PATH_ROOTS, TERMS, Field


def _inner_doc_comments(lines: list[str]) -> list[str]:
    return [line[4:] if line.startswith("//!") else "" for line in lines]


LANGUAGE = Language(
    name="rust",
    family="rust",
    extractor=lazy("rust.syntax:EXTRACTOR"),
    terms=TERMS,
    policy=lazy("rust.policy:RustPolicy"),
    linking=lazy("rust.linking:RustLinking"),
    tracing=lazy("rust.tracing:RustTracing"),
    clients=lazy("rust.clients:RULES"),
    mentions=MentionRules(
        delimiters=Delimiters(
            strings=(rb'r#++".*?(?:"#++|\Z)', rb'r"(?<!\wr")[^"]*+"?', delimiters.MULTILINE, delimiters.CHARACTER)
        ),
        member_of=lambda owner, _separator, name: Field(owner, name),
        path_roots=PATH_ROOTS,
        needs_receiver=True,
        checks_overrides=True,
        read_code=lazy_function("rust.mentions:read_code"),
        read_string=lazy_function("rust.mentions:read_string"),
        read_operand=lazy_function("rust.mentions:read_operand"),
    ),
    test_modules=re.compile(r"(?:^|\.)tests?\."),
    reach=ReachRules(
        implicit_methods=r"fmt|drop|deref(?:_mut)?|eq|(?:partial_)?cmp|hash|clone|default|(?:try_)?from|from_str|next"
        r"|into_iter|index(?:_mut)?|poll|(?:add|sub|mul|div)(?:_assign)?|neg|not|(?:de)?serialize"
    ),
    runner=lazy("rust.runner:RustRunner"),
    tests=TestRules(
        names=r"tests",
        folders="",
        defines=r"#\[(?:\w+::)?test\b",
    ),
    conventions=Conventions(
        fronts=r"lib\.rs",
        folder_front="mod.rs",
        build_script="build.rs",
        package_docs=r"(?:lib|mod|main)\.rs",
        file_docs={".rs": _inner_doc_comments},
        manifests=(Manifest("Cargo.toml", command_list=r"\[\[bin\]\]", description_rank=3),),
    ),
    digests=DigestRules(
        rewrites=lazy("rust.digests:REWRITES"),
        optional_semicolons=False,
        tuples=("tuple_expression", "tuple_type", "tuple_pattern"),
    ),
)
