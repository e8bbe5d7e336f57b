"""Extracts text as a parse worker does, by the name of its language."""

from satori.extract import digests
from satori.languages import load_language


def extract(text, language, suffix=""):
    return load_language(language).extractor().extract(text, f"file{suffix}").facts


def code_digests(text, language, suffix=""):
    return digests.code_digests(text, f"file{suffix}", load_language(language).extractor(), language)
