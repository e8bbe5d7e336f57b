import pytest

FILES = {
    "pyproject.toml": """[tool.lint]
line-length = 100
rules = { naming = { strict = true } }
hooks = [
  { stage = "push" },
]

[tool."type check"]
strict = false
""",
    "deploy.yml": """about: |
  server:
    port: none
server:
  host: localhost
  port: 80
jobs:
  - name: build
    "time-out": 5
  - {retries: 2}
""",
    "package.json": '{\n  "a": {"build": 1},\n  "scripts": {\n    // "build": "old",\n    "build": "make"\n  }\n}\n',
    "Cargo.toml": '[package]\nabout = """\n[usage]\n"""\nedition = "2021"\n',
    "setup.cfg": "[flake8]\nmax-complexity: 9\n[other]\nmax-complexity = 3\n",
    "app.properties": "# db.pool.size=1\ndb.pool.size=8\n",
    "nested.yml": "staging:\n  server:\n    port: 81\n",
    "tests/deploy.yml": "server:\n  port: 82\n",
    "main.py": 'def start(config):\n    listen(config["server.port"], server.port, "db.pool.size", "line-length")\n',
}


@pytest.fixture(scope="module")
def root(_shared_world):
    return _shared_world.repository(FILES)


@pytest.mark.parametrize(
    ("query", "file", "line"),
    [
        ("tool.lint.line-length", "pyproject.toml", 2),
        ("line-length", "pyproject.toml", 2),
        ("[tool.lint]", "pyproject.toml", 1),
        ("tool.lint.rules.naming.strict", "pyproject.toml", 3),
        ("tool.lint.hooks.stage", "pyproject.toml", 5),
        ("package.edition", "Cargo.toml", 5),
        ("server.port", "deploy.yml", 6),
        ("${server.port}", "deploy.yml", 6),
        ("staging.server.port", "nested.yml", 3),
        ("jobs[0].time-out", "deploy.yml", 9),
        ("jobs.retries", "deploy.yml", 10),
        ("scripts.build", "package.json", 5),
        ("other.max-complexity", "setup.cfg", 4),
        ("db.pool.size", "app.properties", 2),
    ],
)
def test_a_key_is_shown_where_it_is_set(world, root, query, file, line):
    first = world.client(root).search(query)["results"][0]
    assert (first["file"], first["preview"]) == (file, f"{line}: {FILES[file].splitlines()[line - 1].strip()}")


def test_the_code_that_reads_a_key_is_found_too(world, root):
    files = [result["file"] for result in world.client(root).search("db.pool.size")["results"]]
    assert files[:2] == ["app.properties", "main.py"]
