from satori.syntax.languages.javascript.bindings import refine
from satori.syntax.rules import Rules

RULES = Rules("javascript", ("javascript/definitions.scm", "javascript/fields.scm"), refine=refine)
