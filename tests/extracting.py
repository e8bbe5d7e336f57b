"""Extracts text as a parse worker does, by the name of its language."""

from satori.extract.digests import code
from satori.languages import load_language


def extract(text, language, suffix=""):
    return load_language(language).extractor().extract(text, f"file{suffix}").facts


def code_digests(text, language, suffix=""):
    record = load_language(language)
    return code.code_digests(text, f"file{suffix}", record.extractor(), record.digests)
