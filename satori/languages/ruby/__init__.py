from satori.extract.conventions import Conventions, TestRules
from satori.extract.digests.lexers import HASH_COMMENT, PatternLexer
from satori.extract.digests.rules import DigestRules
from satori.extract.directives import AppliesTo, DirectivePattern
from satori.graph.language import Language
from satori.graph.references import delimiters
from satori.graph.references.delimiters import Delimiters, HereDocument, Template
from satori.graph.references.rules import MentionRules
from satori.graph.selection.rules import ReachRules
from satori.languages import python
from satori.languages.lazy import lazy, lazy_function
from satori.languages.ruby.terms import TERMS

LANGUAGE = Language(
    name="ruby",
    family="ruby",
    extractor=lazy("ruby.syntax:EXTRACTOR"),
    terms=TERMS,
    policy=lazy("ruby.policy:RubyPolicy"),
    linking=lazy("ruby.linking:RubyLinking"),
    clients=lazy("ruby.clients:RULES"),
    mentions=MentionRules(
        delimiters=Delimiters(
            comments=(delimiters.HASH_COMMENT, rb"=begin(?<![^\n]=begin).*?(?:\n=end|\Z)"),
            strings=(delimiters.SINGLE_QUOTED,),
            templates=(Template(b'"', b'"', rb"#\{", is_one_line=True),),
            here_documents=(
                HereDocument(rb"<<[~-]?'\w++'"),
                HereDocument(rb"""<<(?:[~-]?["`]\w++["`]|[~-]\w++|[A-Z]\w*+)""", rb"#\{"),
            ),
        ),
        read_code=lazy_function("ruby.mentions:read_code"),
        read_string=lazy_function("ruby.mentions:read_string"),
    ),
    reach=ReachRules(
        constructors="initialize", implicit_methods=r"to_\w+|inspect|each|call|hash|eql\?|method_missing|\W+"
    ),
    routes_take_format=True,
    runner=lazy("ruby.runner:RubyRunner"),
    tests=TestRules(
        folders=r"test|spec|features/(?:step_definitions|support)",
        defines=r"""(?:RSpec\.)?describe[ (]|class \S+ < \S*Test(?:Case)?$""",
        ships_lib=True,
    ),
    conventions=Conventions(generated=r"_pb\.rb", programs=r"config\.ru|main\.rb"),
    digests=DigestRules(lexer=PatternLexer(HASH_COMMENT), either_quote=("string",), tuples=("left_assignment_list",)),
    directives=(
        python.ENCODING_LINE,
        DirectivePattern(
            AppliesTo.EVERY_SYMBOL, rb"^#.*?((?i:frozen[_-]string[_-]literal|shareable[_-]constant[_-]value): *+\w++)"
        ),
        DirectivePattern(AppliesTo.FILE, rb"^#[ \t]*+((?:warn_indent|typed): *+\w++)"),
    ),
)
