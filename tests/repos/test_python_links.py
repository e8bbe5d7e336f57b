"""Python imports that lead into another repository."""

import pytest
from side_by_side import SideBySide

LIBRARY = "class Money:\n    def add(self):\n        pass\n\n\ndef parse() -> Money:\n    return Money()\n"


def calling(module):
    return f"from {module} import parse\n\n\ndef run():\n    parse().add()\n"


def named(name, more=""):
    return f'[project]\nname = "{name}"\n{more}'


REPOSITORIES = {
    "in_src": {"pyproject.toml": named("in-src"), "src/in_src/__init__.py": LIBRARY},
    "unlike": {"setup.py": "setup(name='acme-yaml', packages=find_packages())\n", "yml/__init__.py": LIBRARY},
    "by_cfg": {
        "setup.cfg": "[metadata]\nname = by-cfg\n[options]\npackage_dir =\n    =code\n",
        "code/configured/__init__.py": LIBRARY,
    },
    "one_file": {"setup.py": "setup(name='one-file', py_modules=['single'])\n", "single.py": LIBRARY},
    "no_build": {"bare/__init__.py": "from .money import parse\n", "bare/money.py": LIBRARY},
    "whole": {"__init__.py": "", "money.py": LIBRARY},
    "billing": {"pyproject.toml": named("acme-billing"), "src/acme/billing/__init__.py": LIBRARY},
    "auth": {"pyproject.toml": named("acme-auth"), "src/acme/auth.py": LIBRARY},
    "declared": {"pyproject.toml": named("acme-core"), "core/__init__.py": LIBRARY},
    "alone": {"shared/__init__.py": LIBRARY, "tests/__init__.py": ""},
    "sibling": {
        "pyproject.toml": named("app"),
        **{f"{name}/__init__.py": LIBRARY for name in ("app", "tests", "utils", "config", "json", "stripe", "own")},
        "common/__init__.py": LIBRARY,
        "folder/__init__.py": LIBRARY,
    },
    "by_path": {
        "use.py": "import sys\nsys.path.append('../sibling')\n" + calling("utils"),
    },
    "service": {
        "requirements.txt": "acme-core>=1\nstripe==2\n",
        "own.py": LIBRARY,
        "folder/money.py": LIBRARY,
        "use_shared.py": calling("shared"),
        "not_common.py": calling("common"),
        "not_folder.py": "from folder import money\n\n\ndef run(x):\n    money.parse()\n    x.add()\n",
        "acme/local.py": LIBRARY,
        **{
            f"use_{module.replace('.', '_')}.py": calling(module)
            for module in [
                "in_src",
                "yml",
                "configured",
                "single",
                "bare",
                "whole.money",
                "acme.billing",
                "acme.local",
                "core",
            ]
        },
        "use_namespace.py": "import os, acme.auth\n\n\ndef run():\n    acme.auth.parse().add()\n",
        **{f"not_{name}.py": calling(name) for name in ("app", "tests", "utils", "config", "json", "stripe", "own")},
    },
}


@pytest.fixture(scope="module")
def joined(workers, tmp_path_factory):
    with SideBySide(workers, tmp_path_factory.mktemp("python"), REPOSITORIES) as joined:
        yield joined


@pytest.mark.parametrize(
    ("user", "provider"),
    [
        ("in_src", "in_src/src/in_src/__init__.py"),
        ("yml", "unlike/yml/__init__.py"),
        ("configured", "by_cfg/code/configured/__init__.py"),
        ("single", "one_file/single.py"),
        ("bare", "no_build/bare/money.py"),
        ("whole_money", "whole/money.py"),
        ("acme_billing", "billing/src/acme/billing/__init__.py"),
        ("acme_local", "service/acme/local.py"),
        ("namespace", "auth/src/acme/auth.py"),
        ("shared", "alone/shared/__init__.py"),
        ("core", "declared/core/__init__.py"),
    ],
)
def test_an_import_resolves_where_the_package_is(joined, user, provider):
    joined.assert_calls(f"service/use_{user}.py::run", f"{provider}::parse", f"{provider}::Money.add")


def test_a_sibling_is_not_imported_by_accident(joined):
    for name in ("app", "tests", "utils", "config", "json", "stripe", "own", "common", "folder"):
        assert not any(end.startswith("sibling/") for end in joined.callees(f"service/not_{name}.py::run")), name
        assert not any(end.startswith("service/") for end in joined.callers(f"sibling/{name}/__init__.py::Money.add"))


def test_a_relative_path_that_loads_code_is_a_dependency(joined):
    provider = "sibling/utils/__init__.py"
    joined.assert_calls("by_path/use.py::run", f"{provider}::parse", f"{provider}::Money.add")
