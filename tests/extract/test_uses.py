"""The same text gives the same stored references in every process."""

from array import array

from satori.extract.uses import Use, use_key
from tests.extracting import extract


def test_the_aliases_of_one_name_are_stored_in_source_order():
    names = [f"choice{number}" for number in range(8)]
    uses = extract(f"chosen = {' or '.join(names)}\n".encode(), "python", ".py").uses
    aliases = [key for key, kind in zip(array("I", uses.keys), uses.kinds, strict=True) if kind == Use.ALIAS]
    assert aliases == list(map(use_key, names))
