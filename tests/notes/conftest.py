import json

import pytest
from harness import write

CART = '''\
class Cart:
    def total(self, tax):
        """Sum the prices."""
        return sum(item.price for item in self.items) * (1 + tax)

    def clear(self):
        self.items = []


def checkout(cart):
    return cart.total(0.2)
'''
FILES = {"shop/cart.py": CART, "shop/mail.py": "def send(to):\n    return to\n", "docs/why.md": "# Why\n\nBecause.\n"}
ON = {"SATORI_MEMORY": "1"}


class Project:
    """A repository with memory on, an agent's session in it, and a person at a shell."""

    CART = CART

    def __init__(self, world, root, **env):
        self.world, self.root, self.env = world, root, ON | env
        self.folder, self.agent = root / ".satori/notes", world.client(root, **self.env)

    def person(self, *words, status=0):
        run = self.world.run("notes", *words, cwd=self.root, **self.env)
        assert run.returncode == status, run.stdout + run.stderr
        return run.stdout + run.stderr

    def json(self, *words, status=0):
        return json.loads(self.person(*words, "--json", status=status))

    def add(self, title, text="Some words.", **arguments):
        reply = self.agent.call("write_memory", **{"title": title, "text": text, "sources": ["a review"]} | arguments)
        assert reply["status"] == "ok", reply
        return reply["id"]

    def activate(self, title, text="Some words.", **arguments):
        self.person("review", "--approve", id := self.add(title, text, **arguments))
        return id

    def notes(self, **arguments):
        reply = self.agent.call("search_memory", **arguments)
        assert reply["status"] == "ok", reply
        return reply["notes"]

    def note(self, id):
        return self.notes(id=id)[0]

    def titles(self, **arguments):
        return [note["title"] for note in self.notes(**arguments)]

    def by_hand(self, name, body="Some words.", **keys):
        keys = {"id": name, "title": name, "status": "active", "sources": "a review"} | keys
        front = "".join(f"{key}: {value}\n" for key, value in keys.items() if value is not None)
        return write(self.folder, {f"{name}.md": f"---\n{front}---\n\n{body}\n"}) / f"{name}.md"

    def files(self):
        return {str(p.relative_to(self.folder)): p.read_bytes() for p in self.folder.rglob("*") if p.is_file()}

    def at(self, root):
        return Project(self.world, root, **self.env)


@pytest.fixture
def make_project(world):
    return lambda files=FILES, world=world, **env: Project(world, world.repository(files), **env)


@pytest.fixture
def project(make_project):
    return make_project()
