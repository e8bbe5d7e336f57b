from satori.extract.conventions import Conventions, Manifest, TestRules
from satori.extract.digests.rules import DigestRules
from satori.extract.directives import AppliesTo, DirectivePattern
from satori.extract.expressions import SELF
from satori.graph.language import Language
from satori.graph.references import delimiters
from satori.graph.references.delimiters import Delimiters, HereDocument, Template
from satori.graph.references.rules import MentionRules
from satori.graph.selection.rules import ReachRules
from satori.languages.lazy import lazy, lazy_function
from satori.languages.php.terms import TERMS

_UNTIL_CODE = rb".*?(?:<\?|\Z)"
_HOLE = rb"\{(?=\$)"
_VARIABLE = rb"\$\w++(?:->\w++)?"

LANGUAGE = Language(
    name="php",
    family="php",
    extractor=lazy("php.syntax:EXTRACTOR"),
    terms=TERMS,
    policy=lazy("php.policy:PhpPolicy"),
    linking=lazy("php.linking:PhpLinking"),
    tracing=lazy("php.tracing:PhpTracing"),
    clients=lazy("php.clients:RULES"),
    mentions=MentionRules(
        delimiters=Delimiters(
            comments=(*delimiters.SLASH_COMMENTS, rb"#(?!\[)[^\n]*+"),
            strings=(rb"'(?:[^'\\]++|\\.)*+'?",),
            templates=(Template(b'"', b'"', _HOLE, variable=_VARIABLE),),
            here_documents=(
                HereDocument(rb"<<<[ \t]*+'\w++'", after_label=b""),
                HereDocument(rb'<<<[ \t]*+"?\w++"?', _HOLE, _VARIABLE, after_label=b""),
            ),
            markup=(rb"\?>" + _UNTIL_CODE,),
            leading_markup=_UNTIL_CODE,
        ),
        separators=(b"->", b"::"),
        receivers={"$this": SELF, "self": SELF, "static": SELF},
        read_code=lazy_function("php.mentions:read_code"),
        read_root=lazy_function("php.mentions:read_root"),
        code_in_markup=lazy_function("php.blade:code_spans"),
        variable_sign=b"$",
        reads_all_labels=True,
        needs_receiver=True,
        fields_are_apart=True,
        checks_overrides=True,
    ),
    reach=ReachRules(constructors="__construct", implicit_methods=r"__\w+|offset\w+|getIterator|jsonSerialize"),
    runner=lazy("php.runner:PhpRunner"),
    tests=TestRules(
        names=r".*Cest",
        folders="test|spec",
        defines=r"class \w+ extends \S*TestCase\b|final class \w+Test\b|(?:it|test)\(['\"]",
    ),
    conventions=Conventions(programs=r"main\.php", manifests=(Manifest("composer.json", description_rank=4),)),
    digests=DigestRules(either_quote=("string", "encapsed_string"), optional_semicolons=False),
    directives=(
        DirectivePattern(
            AppliesTo.ITS_SYMBOL, rb"\*[ \t]*+(@[A-Z][\w\\]*+(?:\((?:[^()]|\([^()]{0,2000}+\)){0,2000}+\))?)"
        ),
        DirectivePattern(
            AppliesTo.ITS_SYMBOL, rb"\*[ \t]*+(@(?:test|before|after)\b|@(?:dataProvider|depends)[ \t]++[\w:\\]++)"
        ),
    ),
)
