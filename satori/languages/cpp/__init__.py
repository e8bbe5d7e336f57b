from satori.languages.c import CPP_RULES

RULES = CPP_RULES
