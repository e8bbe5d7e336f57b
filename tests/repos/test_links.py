"""Imports that lead into another repository, in each ecosystem but Python's."""

import gc
import json
import weakref

import pytest
from side_by_side import SideBySide

from satori.graph.files import Vertex
from satori.graph.graph import Graph
from satori.graph.relations import imported
from satori.languages import load_language
from satori.store.joined import JoinedSnapshot, Mount

TS = "export class Money {\n  add() {}\n}\nexport function parse(): Money {\n  return new Money()\n}\n"
GO = "package money\n\ntype Money struct{}\n\nfunc (m Money) Add() {}\n\nfunc Parse() Money { return Money{} }\n"
RUST = "pub struct Money;\nimpl Money {\n    pub fn add(&self) {}\n}\npub fn parse() -> Money { Money }\n"


def package(name, **more):
    return json.dumps({"name": name, "version": "2.0.0", **more})


def ts_user(specifier):
    return f"import {{ parse }} from '{specifier}'\nexport function run() {{\n  parse().add()\n}}\n"


def go_user(path):
    return f'package main\n\nimport (\n\t"{path}"\n)\n\nfunc run() {{ money.Parse().Add() }}\n'


def crate(name, more=""):
    return f'[package]\nname = "{name}"\nedition = "2021"\n{more}'


def rust_user(name):
    return f"use {name}::parse;\npub fn run() {{ parse().add(); }}\n"


def java(package):
    body = "  public static Money parse() { return null; }\n  public void add() {}\n"
    return f"package {package};\npublic class Money {{\n{body}}}\n"


def java_user(name, head):
    return f"{head}\nclass {name} {{\n  void run() {{ Money.parse().add(); }}\n}}\n"


def pom(artifact, *needs):
    listed = "".join(f"<dependency><groupId>acme</groupId><artifactId>{n}</artifactId></dependency>" for n in needs)
    own = f"<groupId>acme</groupId><artifactId>{artifact}</artifactId>"
    return f"<project>{own}<dependencies>{listed}</dependencies></project>"


NPM_NEEDS = {
    "@acme/money": "^1",
    "cash": "npm:@acme/cash@^2",
    "built": "github:acme/built",
    "config": "^3",
    "inner": "^2",
}
LIBRARY = {
    "package.json": package("root", private=True, workspaces=["packages/*"]),
    "packages/money/package.json": package(
        "@acme/money", exports={".": {"types": "./dist/index.d.ts", "import": "./dist/index.js"}, "./*": "./dist/*.js"}
    ),
    "packages/money/src/index.ts": "export * from './money'\n",
    "packages/money/src/money.ts": TS,
    "packages/money/src/euro.ts": TS,
    "packages/cash/package.json": package("@acme/cash", main="index.ts"),
    "packages/cash/index.ts": TS + "export default function pay() {}\n",
    "packages/built/package.json": package("built", private=True, main="output/entry.js"),
    "packages/built/tsconfig.json": '{"compilerOptions": {"rootDir": "code", "outDir": "output"}}',
    "packages/built/code/entry.ts": TS,
    "packages/undeclared/package.json": package("undeclared"),
    "packages/undeclared/index.ts": TS,
    "packages/inner/package.json": package("inner", private=True),
    "packages/inner/index.ts": TS,
    "packages/config/package.json": package("config", private=True),
    "packages/config/index.ts": TS,
    "go.mod": "module example.com/acme/lib/v2\n",
    "money/money.go": GO,
    "Cargo.toml": '[workspace]\nmembers = ["crates/*"]\n',
    **{f"crates/{name}/Cargo.toml": crate(f"acme-{name}") for name in ("registry", "git", "renamed", "moved")},
    "crates/config/Cargo.toml": crate("config", "publish = false\n"),
    **{f"crates/{name}/src/lib.rs": RUST for name in ("registry", "git", "renamed", "moved", "config")},
    "pom.xml": pom("money"),
    "src/main/java/acme/Money.java": java("acme"),
    "composer.json": '{"name": "acme/money", "autoload": {"psr-4": {"Acme\\\\": "php/"}}}',
    "php/Money.php": "<?php\nnamespace Acme;\nclass Money {\n"
    "  static function parse(): Money {}\n  function add() {}\n}\n",
    "money.gemspec": "Gem::Specification.new { |s| s.name = 'acme-money' }\n",
    "lib/money.rb": "class Money\n  def self.parse\n    Money.new\n  end\n\n  def add\n  end\nend\n",
    "net/Money.csproj": '<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><PackageId>Acme.Money</PackageId>'
    "</PropertyGroup></Project>",
    "net/Money.cs": "namespace Acme;\npublic class Money {\n  public static Money Parse() => null;\n"
    "  public void Add() {}\n}\n",
    "Package.swift": 'let package = Package(name: "money", targets: [.target(name: "Cash")])\n',
    "Sources/Cash/Money.swift": "public struct Money {\n  public func add() {}\n}\n"
    "public func parse() -> Money { fatalError() }\n",
    "include/acme/money.h": "int parse(void);\n",
    "src/money.c": '#include "acme/money.h"\nint parse(void) { return 0; }\n',
    "lua/money.lua": "local M = {}\nfunction M.convert() end\nreturn M\n",
}
SERVICE = {
    "package.json": package("service", dependencies=NPM_NEEDS),
    "scoped.ts": ts_user("@acme/money"),
    "subpath.ts": ts_user("@acme/money/euro"),
    "alias.ts": ts_user("cash"),
    "default.ts": "import settle from 'cash'\nexport function run() {\n  settle()\n}\n",
    "built.ts": ts_user("built"),
    "bare.ts": ts_user("undeclared"),
    "relative.ts": ts_user("../nearby/money"),
    "private.ts": ts_user("inner"),
    "other.ts": ts_user("config"),
    "go.mod": "module example.com/acme/service\n\nrequire (\n\texample.com/acme/lib/v2 v2.1.0\n)\n",
    "main.go": go_user("example.com/acme/lib/v2/money"),
    "replaced/go.mod": "module tool\n\nrequire old.org/cash v1.0.0\nreplace old.org/cash => ../../nearby\n",
    "replaced/main.go": go_user("old.org/cash/money"),
    "Cargo.toml": crate(
        "service",
        '[dependencies]\nacme-registry = "1"\nacme-git = { git = "https://example.com/lib" }\nconfig = "0.13"\n'
        'cash = { package = "acme-renamed", version = "1" }\nacme-moved = { path = "../elsewhere" }\n'
        'nearby = { path = "../nearby" }\n',
    ),
    "src/lib.rs": "mod registry;\nmod git;\nmod renamed;\nmod moved;\nmod path;\nmod other;\n",
    **{f"src/{name}.rs": rust_user(f"acme_{name}") for name in ("registry", "git", "moved")},
    "src/renamed.rs": rust_user("cash"),
    "src/path.rs": rust_user("nearby"),
    "src/other.rs": rust_user("config"),
    "pom.xml": pom("service", "money"),
    "src/main/java/acme/Shared.java": java_user("Shared", "package acme;"),
    "src/main/java/shop/ByClass.java": java_user("ByClass", "package shop;\nimport near.by.Money;"),
    "src/main/kotlin/Use.kt": "package shop\nimport acme.Money\nfun run() { Money.parse().add() }\n",
    "src/main/scala/Use.scala": "package shop\nimport acme.{Money}\nobject Use {\n"
    "  def run() = Money.parse().add()\n}\n",
    "composer.json": '{"require": {"acme/money": "^1"}}',
    "use.php": "<?php\nuse Acme\\Money;\nfunction run() { Money::parse()->add(); }\n",
    "Gemfile": "gem 'acme-money'\n",
    "lib/use.rb": "require 'money'\ndef run\n  Money.parse\nend\n",
    "net/Shop.csproj": '<Project Sdk="Microsoft.NET.Sdk"><ItemGroup><PackageReference Include="Acme.Money" />'
    "</ItemGroup></Project>",
    "net/Use.cs": "using Acme;\nclass Use {\n  void Run() { Money.Parse().Add(); }\n}\n",
    "Package.swift": 'let package = Package(name: "shop", targets: [.target(name: "Shop", dependencies: '
    '[.product(name: "Cash", package: "money")])])\n',
    "Sources/Shop/Use.swift": "import Cash\nfunc run() { parse().add() }\n",
    "use.c": "#include <acme/money.h>\nvoid run(void) { parse(); }\n",
    "use.lua": "local money = require('money')\nfunction run() money.convert() end\n",
}
REPOSITORIES = {
    "library": LIBRARY,
    "nearby": {
        "money.ts": TS,
        "go.mod": "module example.com/acme/lib\n",
        "money/money.go": GO,
        "Cargo.toml": crate("nearby"),
        "src/lib.rs": RUST,
        "java/Money.java": java("near.by"),
    },
    "fork": {"pom.xml": pom("fork"), "src/main/java/acme/Money.java": java("acme")},
    "service": SERVICE,
    "by_namespace": {
        "Use.cs": SERVICE["net/Use.cs"],
        "use.php": SERVICE["use.php"],
        "main.go": SERVICE["main.go"],
    },
    "by_gradle": {
        "build.gradle.kts": 'dependencies { implementation("acme:fork:1.0") }\n',
        "src/main/java/Use.java": java_user("Use", "import acme.Money;"),
    },
}
USUAL = ("parse", "Money.add")
STATIC = ("Money.parse", "Money.add")


@pytest.fixture(scope="module")
def joined(workers, tmp_path_factory):
    with SideBySide(workers, tmp_path_factory.mktemp("links"), REPOSITORIES) as joined:
        yield joined


@pytest.mark.parametrize(
    ("caller", "provider", "callees"),
    [
        ("service/scoped.ts::run", "library/packages/money/src/money.ts", USUAL),
        ("service/subpath.ts::run", "library/packages/money/src/euro.ts", USUAL),
        ("service/alias.ts::run", "library/packages/cash/index.ts", USUAL),
        ("service/default.ts::run", "library/packages/cash/index.ts", ("pay",)),
        ("service/built.ts::run", "library/packages/built/code/entry.ts", USUAL),
        ("service/bare.ts::run", "library/packages/undeclared/index.ts", USUAL),
        ("service/private.ts::run", "library/packages/inner/index.ts", USUAL),
        ("service/relative.ts::run", "nearby/money.ts", USUAL),
        ("service/main.go::run", "library/money/money.go", ("Parse", "Money.Add")),
        ("service/replaced/main.go::run", "nearby/money/money.go", ("Parse", "Money.Add")),
        ("service/src/registry.rs::run", "library/crates/registry/src/lib.rs", USUAL),
        ("service/src/git.rs::run", "library/crates/git/src/lib.rs", USUAL),
        ("service/src/renamed.rs::run", "library/crates/renamed/src/lib.rs", USUAL),
        ("service/src/moved.rs::run", "library/crates/moved/src/lib.rs", USUAL),
        ("service/src/path.rs::run", "nearby/src/lib.rs", USUAL),
        ("service/src/main/java/acme/Shared.java::Shared.run", "library/src/main/java/acme/Money.java", STATIC),
        ("service/src/main/java/shop/ByClass.java::ByClass.run", "nearby/java/Money.java", STATIC),
        ("service/src/main/kotlin/Use.kt::run", "library/src/main/java/acme/Money.java", STATIC),
        ("service/src/main/scala/Use.scala::Use.run", "library/src/main/java/acme/Money.java", STATIC),
        ("by_gradle/src/main/java/Use.java::Use.run", "fork/src/main/java/acme/Money.java", STATIC),
        ("service/use.php::run", "library/php/Money.php", STATIC),
        ("service/lib/use.rb::run", "library/lib/money.rb", ("Money.parse",)),
        ("service/net/Use.cs::Use.Run", "library/net/Money.cs", ("Money.Parse", "Money.Add")),
        ("service/Sources/Shop/Use.swift::run", "library/Sources/Cash/Money.swift", USUAL),
        ("by_namespace/Use.cs::Use.Run", "library/net/Money.cs", ("Money.Parse", "Money.Add")),
        ("by_namespace/use.php::run", "library/php/Money.php", STATIC),
        ("by_namespace/main.go::run", "library/money/money.go", ("Parse", "Money.Add")),
        ("service/use.c::run", "library/src/money.c", ("parse",)),
    ],
)
def test_a_call_resolves_where_the_package_is(joined, caller, provider, callees):
    joined.assert_calls(caller, *(f"{provider}::{name}" for name in callees))
    file = caller.partition("::")[0]
    found = joined.references(f"{provider}::{callees[-1]}")
    assert "exact" in [confidence for place, confidence in found.items() if place.startswith(f"{file}:")]
    for other in joined.callees(file, "imports"):
        assert file in joined.callers(other, "imports")


def test_a_private_package_is_not_the_registrys_of_its_name(joined):
    assert joined.callers("library/packages/config/index.ts::parse") == {}
    assert joined.callers("library/crates/config/src/lib.rs::parse") == {}


def test_a_language_without_links_has_possible_callers(joined):
    joined.assert_calls("service/use.lua::run", "library/lua/money.lua::M.convert", confidence="possible")
    assert joined.callers("library/lua/money.lua", "imports") == {"service/use.lua": "likely"}


def test_links_let_go_of_their_files_without_the_collector(joined):
    parts = {name: client.repository._writer.snapshot for name, client in joined.clients.items()}
    snapshot = JoinedSnapshot([Mount(f"{name}/", part) for name, part in parts.items()])
    graph = Graph(snapshot, "", load_language)
    sources = [graph.files.at(f"service/{path}") for path in SERVICE]
    held = [weakref.ref(source) for source in sources]
    gc.disable()
    try:
        importing = {edge.source.family for source in sources for edge in imported(graph, Vertex(source))}
        assert len(importing) > 5
        del graph, snapshot, sources
        assert [each() for each in held if each()] == []
    finally:
        gc.enable()
