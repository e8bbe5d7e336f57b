from satori.extract.code import CodeExtractor
from satori.languages.c.syntax import CPP_RULES

EXTRACTOR = CodeExtractor(CPP_RULES)
