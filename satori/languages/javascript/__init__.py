from satori.extract.conventions import Conventions, Manifest, TestRules
from satori.extract.digests.rules import DigestRules
from satori.extract.directives import AppliesTo, DirectivePattern
from satori.extract.expressions import SELF, SUPER
from satori.graph.language import Language
from satori.graph.references import delimiters
from satori.graph.references.delimiters import Delimiters, Template
from satori.graph.references.rules import MentionRules
from satori.graph.selection.rules import ReachRules
from satori.languages.javascript.terms import OBJECT, OWN, STATIC, TERMS
from satori.languages.lazy import lazy, lazy_function

# An apostrophe in the text of JSX opens no string, and a slash opens a pattern only where no operand has ended.
_SINGLE_QUOTED = rb"'(?:(?<!\w')|(?<=from')|(?<=case')|(?<=return'))(?:[^'\\\n]++|\\.)*+'"
_REGULAR_EXPRESSION = (
    rb"/(?:(?<=[(,=:\[!&|?]/)|(?<=[(,=:\[!&|?> ] /)|(?<=return /))(?![ >])"
    rb"(?:[^/\\\[\n]++|\\.|\[(?:[^]\\\n]++|\\.)*+\])++/"
)

LANGUAGE = Language(
    name="javascript",
    family="javascript",
    extractor=lazy("javascript.syntax:EXTRACTOR"),
    terms=TERMS,
    policy=lazy("javascript.policy:JavaScriptPolicy"),
    linking=lazy("javascript.linking:JavaScriptLinking"),
    tracing=lazy("javascript.tracing:JavaScriptTracing"),
    clients=lazy("javascript.clients:RULES"),
    mentions=MentionRules(
        delimiters=Delimiters(
            strings=(delimiters.DOUBLE_QUOTED, _SINGLE_QUOTED, _REGULAR_EXPRESSION),
            templates=(Template(b"`", b"`", rb"\$\{"),),
        ),
        letters=b"$#",
        separators=(b".",),
        receivers={"this": SELF, "super": SUPER},
        read_code=lazy_function("javascript.mentions:read_code"),
        read_string=lazy_function("javascript.mentions:read_string"),
        read_operand=lazy_function("javascript.mentions:read_operand"),
        read_root=lazy_function("javascript.mentions:read_root"),
        reads_all_labels=True,
        needs_receiver=True,
        member_prefixes=(OWN, STATIC),
        whole_module="default",
        checks_overrides=True,
        universal_members=frozenset(("toString", "valueOf", "toLocaleString", "hasOwnProperty")),
        library_globals=frozenset(("JSON", "Math", "Object", "Reflect", "Symbol", "Date", "RegExp", "URL", "Number")),
        containers=frozenset(("Array", "ReadonlyArray", "Map", "Set", "WeakMap", "WeakSet", "Promise")),
        is_literal=lambda scope: bool(scope.flags & OBJECT),
        is_structural=lambda scope: bool(scope.flags & OBJECT),
        optional_member=rb"(?<![\w$])([\w$]++)\?\s*+[:(<]",
    ),
    reach=ReachRules(
        constructors="constructor",
        implicit_methods=r"toString|toJSON|valueOf|then|next|return|handleEvent|render|component[A-Z]\w+|\[\w+\]",
        type_context=r"(?:\b(?:instanceof|as|satisfies|implements|keyof) |[\w>]<|[^|]\| |\): |^\s*(?:export )?type .*)"
        r"(?:\w+\.)*$",
        imports_all_it_uses=True,
    ),
    runner=lazy("javascript.runner:JavaScriptRunner"),
    tests=TestRules(
        names=r".*\.(?:test|tests|spec|cy|e2e|e2e-spec|test-d)|.*_test",
        folders="test|e2e|cypress|fixtures|spec/(?:helpers|support)",
        defines=r"""(?:describe|it|test|suite|Deno\.test|QUnit\.\w+)(?:\.\w+)*\(\s*["'`]""",
    ),
    conventions=Conventions(
        generated=r"_pb\.(?:js|ts|d\.ts)",
        stub_suffixes=(".d.ts", ".d.mts", ".d.cts"),
        compiled_suffixes=(".js", ".mjs", ".cjs"),
        compiled_from=(".js", ".mjs", ".cjs", ".ts", ".mts", ".cts", ".tsx", ".jsx", ".vue", ".svelte", ".astro"),
        programs=r"main\.[jt]sx?",
        fronts=r"index\.[cm]?[jt]sx?",
        package_docs=r"index\.[cm]?[jt]sx?",
        manifests=(
            Manifest(
                "package.json",
                command_list=r'"bin":\s*\{$',
                entry_line=r'\s{0,4}"(?:bin|main|start)":\s*(?:"|\{.)',
                description_rank=2,
            ),
        ),
    ),
    digests=DigestRules(
        rewrites=lazy("javascript.digests:REWRITES"), declaring=(b"export", b"declare", b"const", b"let", b"var")
    ),
    directives=(
        DirectivePattern(AppliesTo.FILE, rb"^[ \t]*+///[ \t]*+<(?:reference|amd-module|amd-dependency)\b.*"),
        DirectivePattern(AppliesTo.FILE, rb"(?://|\*)[ \t]*+(@(?:ts-nocheck|ts-check|flow|noflow|refresh reset)\b)"),
        DirectivePattern(AppliesTo.FILE, rb"^//[#@] source(?:Mapping)?URL=.*"),
        DirectivePattern(AppliesTo.EVERY_SYMBOL, rb"(?<=[/*\s])@(?:jsx(?:Frag|ImportSource|Runtime)?)[ \t]++[^\s*]++"),
        DirectivePattern(AppliesTo.EVERY_SYMBOL, rb"(?<=[/*\s])@(?:jest|vitest)-environment[ \t]++[^\s*]++"),
        DirectivePattern(
            AppliesTo.NEXT_CODE, rb"/[/*]/?[\s*]*+(@(?:ts-ignore|ts-expect-error|vite-ignore)\b|[@#]__[A-Z_]+__)"
        ),
        DirectivePattern(
            AppliesTo.NEXT_CODE, rb"//[ \t]*+((?:@(?:deno|ts|ts-self)-types=|(?:webpack|turbopack)[A-Z]\w*+:).*)"
        ),
        DirectivePattern(AppliesTo.NEXT_CODE, rb"/\*\s*+((?:webpack|turbopack)[A-Z]\w*+\s*+:(?s:.*?))(?:\*/|\Z)"),
    ),
)
