"""A service uses what its library hands on from a third repository, and extends the types of that."""

import pytest
from side_by_side import SideBySide


def crate(name, needs=""):
    return f'[package]\nname = "{name}"\nedition = "2021"\n[dependencies]\n{needs}'


CORE = {
    "acme_core/__init__.py": "class Base:\n    def work(self):\n        pass\n\n\ndef make() -> Base:\n    pass\n",
    "package.json": '{"name": "@acme/core"}',
    "index.ts": "export class Base {\n  work() {}\n}\nexport function make(): Base {}\n",
    "go.mod": "module example.com/core\n",
    "core.go": "package core\n\ntype Base struct{}\n\nfunc (b *Base) Work() {}\n",
    "Cargo.toml": crate("acme-core"),
    "src/lib.rs": "pub trait Base {\n    fn work(&self) {}\n}\npub struct Plain;\nimpl Base for Plain {}\n"
    "pub fn make() -> Plain { Plain }\n",
    "core/Base.java": "package acme.core;\npublic class Base {\n  public Base() {}\n  public void work() {}\n}\n",
}
LIBRARY = {
    "acme_lib/__init__.py": "from acme_core import *\n",
    "package.json": '{"name": "@acme/lib", "dependencies": {"base": "npm:@acme/core@1"}}',
    "index.ts": "export * from 'base'\n",
    "go.mod": "module example.com/lib\n\nrequire example.com/core v1.0.0\n",
    "lib.go": 'package lib\n\nimport "example.com/core"\n\ntype Job struct{ *core.Base }\n\nfunc Make() Job {}\n',
    "Cargo.toml": crate("acme-lib", 'base = { package = "acme-core", version = "1" }\n'),
    "src/lib.rs": "pub use base::*;\n",
    "lib/Job.java": "package acme.lib;\nimport acme.core.Base;\npublic class Job extends Base {\n"
    "  public static Base make() { return null; }\n}\n",
}
SERVICE = {
    "use.py": "from acme_lib import Base, make\n\n\nclass Own(Base):\n    def work(self):\n        pass\n\n\n"
    "def run():\n    make().work()\n",
    "package.json": '{"dependencies": {"@acme/lib": "1"}}',
    "use.ts": "import { Base, make } from '@acme/lib'\nclass Own extends Base {\n  work() {}\n}\n"
    "function run() { make().work() }\n",
    "go.mod": "module service\n\nrequire example.com/lib v1.0.0\n",
    "use.go": 'package main\n\nimport "example.com/lib"\n\nfunc run() { lib.Make().Work() }\n',
    "Cargo.toml": crate("service", 'acme-lib = "1"\n'),
    "src/main.rs": "use acme_lib::{make, Base, Plain};\nstruct Own;\nimpl Base for Own {\n    fn work(&self) {}\n}\n"
    "trait Loud {\n    fn shout(&self);\n}\nimpl Loud for Plain {\n    fn shout(&self) {}\n}\n"
    "fn run() { make().work(); make().shout(); }\n",
    "Own.java": "import acme.lib.Job;\nclass Own extends Job {\n  public void work() {}\n"
    "  void run() { Job.make().work(); }\n}\n",
    "use.kt": "import acme.lib.Job\nfun Job.shout() {}\nfun run() { Job().work(); Job().shout() }\n",
}


@pytest.fixture(scope="module")
def joined(workers, tmp_path_factory):
    repositories = {"core": CORE, "library": LIBRARY, "service": SERVICE}
    with SideBySide(workers, tmp_path_factory.mktemp("chains"), repositories) as joined:
        yield joined


@pytest.mark.parametrize(
    ("caller", "method"),
    [
        ("use.py::run", "acme_core/__init__.py::Base.work"),
        ("use.ts::run", "index.ts::Base.work"),
        ("use.go::run", "core.go::Base.Work"),
        ("src/main.rs::run", "src/lib.rs::Base.work"),
        ("Own.java::Own.run", "core/Base.java::Base.work"),
        ("use.kt::run", "core/Base.java::Base.work"),
    ],
)
def test_a_call_reaches_the_third(joined, caller, method):
    assert joined.callees(f"service/{caller}").get(f"core/{method}") == "exact"
    assert joined.callers(f"core/{method}").get(f"service/{caller}") == "exact"


@pytest.mark.parametrize(
    ("file", "base"),
    [
        ("use.py", "acme_core/__init__.py"),
        ("use.ts", "index.ts"),
        ("src/main.rs", "src/lib.rs"),
        ("Own.java", "core/Base.java"),
    ],
)
def test_a_method_overrides_one_of_the_third(joined, file, base):
    method, overridden = f"service/{file}::Own.work", f"core/{base}::Base.work"
    assert joined.callers(overridden, "inherits").get(method) == "exact"
    assert joined.callees(method, "inherits") == {overridden: "exact"}
    found = joined.references(overridden)
    assert "exact" in [confidence for place, confidence in found.items() if place.startswith(f"service/{file}:")]


def test_a_service_extends_a_type_of_another_repository(joined):
    assert joined.callers("service/use.kt::Job.shout") == {"service/use.kt::run": "exact"}
    assert joined.callers("service/src/main.rs::Plain.shout") == {"service/src/main.rs::run": "exact"}
    assert joined.callers("service/src/main.rs::Loud", "inherits") == {"core/src/lib.rs::Plain": "exact"}
    assert "service/src/main.rs::Loud" in joined.callees("core/src/lib.rs::Plain", "inherits")
