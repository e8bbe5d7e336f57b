"""The anchor benchmark's figures are worth what its oracle is."""

from benchmarks.anchors.functions import read_release
from benchmarks.anchors.oracle import fates, naive_states

OLD = {
    "a.py": '''
def requoted(): return ('x')
def redocumented():
    """ Two
    words """
    return u"x"
def reworded(): "One."
def padded(): return "a b"
def outer():
    def inner(): return 1
    return 1
def forked(): return 1
def moved(): return 1
def moved_and_edited(): return 1
def copy(): return 1
def renamed(): return 1
def rebound(): return 1
def overloaded(x): ...
def overloaded(x, y): ...
class Mixin:
    def rehoused(self): return 1
    def rehoused_and_edited(self): return 1
''',
    "b.py": "def copy(): return 1",
}
NEW = {
    "a.py": '''
def requoted():
    return "x"  # A comment.
def redocumented():
    """Two words"""
    return "x"
def reworded(): "Another."
def padded(): return "a  b"
def outer():
    def inner(): return 1
    return 2
def forked(): return 2
def called_otherwise(): return 1
rebound = called_otherwise
def overloaded(x, y): ...
class Base:
    def rehoused(self): return 1
    def rehoused_and_edited(self): return 2
''',
    "b.py": "def copy(): return 1",
    "c.py": "def forked(): return 1\ndef moved(): return 1\ndef moved_and_edited(): return 2",
}


def test_each_kind_of_edit_gets_its_state_from_both_oracles():
    old, new = (read_release({file: text.encode() for file, text in tree.items()}) for tree in (OLD, NEW))
    naive = naive_states(old, new)
    assert {own.label: (fate.state, naive[own]) for own, fate in fates(old, new).items()} == {
        "a.py::requoted": ("current", "current"),
        "a.py::redocumented": ("current", "changed"),
        "a.py::reworded": ("changed", "changed"),
        "a.py::padded": ("changed", "changed"),
        "a.py::outer": ("changed", "changed"),
        "a.py::outer.inner": ("current", "current"),
        "a.py::forked": ("changed", "changed"),
        "a.py::moved": ("current", "gone"),
        "a.py::moved_and_edited": ("changed", "gone"),
        "a.py::copy": ("gone", "gone"),
        "a.py::renamed": ("gone", "gone"),
        "a.py::rebound": ("gone", "gone"),
        "a.py::overloaded": ("gone", "changed"),
        "a.py::overloaded#2": ("current", "gone"),
        "a.py::Mixin.rehoused": ("current", "gone"),
        "a.py::Mixin.rehoused_and_edited": ("gone", "gone"),
        "b.py::copy": ("current", "current"),
    }
