"""Small projects, each with the commands that must run some of its tests.

Every test leaves a file of its name in the folder $MARKS, so a real run shows which ones ran. None is to run `other`.
"""

import json
import os
import shlex
import subprocess
from typing import NamedTuple

from harness import write

from satori.graph.graph import Graph
from satori.graph.impact.commands import plan_tests
from satori.languages import load_language
from satori.source.ids import files_in


class Project(NamedTuple):
    files: dict  # Commands are asked for those whose path starts with a star, in this order.
    commands: list  # Each as `CWD: LINE`.
    marks: str = ""  # What a real run leaves. With none, the project is not fit to be run.
    needs: str = ""  # The programs that it takes.


def pytest_file(mark):
    return f"import os\n\ndef test_it():\n    open(os.environ['MARKS'] + '/{mark}', 'w').close()\n"


def unittest_file(mark, head="from unittest import TestCase", name="Case(TestCase)"):
    body = f"    def test_{mark}(self):\n        open(os.environ['MARKS'] + '/{mark}', 'w').close()\n"
    return f"import os\n{head}\n\nclass {name}:\n{body}"


def django_file(mark):
    return unittest_file(mark, "from django.test import SimpleTestCase", "Case(SimpleTestCase)")


def js_file(mark, head="const fs = require('fs')"):
    return f"{head}\nit('{mark}', () => {{ fs.writeFileSync(process.env.MARKS + '/{mark}', '') }})\n"


def vitest_file(mark):
    return js_file(mark, "import fs from 'fs'\nimport { it } from 'vitest'")


def node_file(mark):
    return js_file(mark, "const fs = require('fs')\nconst { it } = require('node:test')")


def package(test="", *dependencies, **rest):
    scripts = {"test": test} if test else {}
    return json.dumps({"scripts": scripts, "devDependencies": dict.fromkeys(dependencies, "*")} | rest)


def go_file(mark, head=""):
    body = f'os.WriteFile(os.Getenv("MARKS")+"/{mark}", nil, 0o600)'
    return f'{head}package p\n\nimport (\n"os"\n"testing"\n)\n\nfunc Test{mark.title()}(t *testing.T) {{ {body} }}\n'


def rust_test(mark):
    return f'#[test]\nfn {mark}() {{ std::fs::write(std::env::var("MARKS").unwrap() + "/{mark}", "").unwrap(); }}\n'


def rust_module(mark):
    return f"#[cfg(test)]\nmod tests {{\n{rust_test(mark)}}}\n"


def crate(name, rest=""):
    return f'[package]\nname = "{name}"\nversion = "0.1.0"\nedition = "2021"\n{rest}'


def java_file(mark, heading):
    body = f'new java.io.File(System.getenv("MARKS"), "{mark}").createNewFile();'
    return (
        f"package p;\npublic {heading} {{\n  @org.junit.Test public void {mark}() throws Exception {{ {body} }}\n}}\n"
    )


def pom(name, rest):
    return f"<project><modelVersion>4.0.0</modelVersion><artifactId>{name}</artifactId>{rest}</project>\n"


def php_file(mark, name):
    body = f"$this->assertTrue(touch(getenv('MARKS') . '/{mark}'));"
    return f"<?php\nclass {name} extends PHPUnit\\Framework\\TestCase {{\n  function testIt() {{ {body} }}\n}}\n"


def ruby_file(mark, head=""):
    return f"{head}describe 'A' do\n  it('{mark}') {{ File.write(ENV['MARKS'] + '/{mark}', '') }}\nend\n"


# Maven and Gradle take their plugins and JUnit from Debian's packages, so that a run needs no registry.
_PLUGINS = "".join(
    f"<plugin><artifactId>maven-{name}-plugin</artifactId><version>{version}</version></plugin>"
    for name, version in (("resources", "3.3.0"), ("compiler", "3.10.1"), ("surefire", "2.22.3"))
)
_ROOT_POM = f"""<groupId>g</groupId><version>1</version><packaging>pom</packaging>
<modules><module>core</module><module>apps/web</module></modules><build><plugins>{_PLUGINS}</plugins></build>
<properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target></properties>
<repositories><repository><id>central</id><url>file:///usr/share/maven-repo</url></repository></repositories>
<pluginRepositories><pluginRepository><id>central</id><url>file:///usr/share/maven-repo</url></pluginRepository>
</pluginRepositories><dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId>
<version>4.x</version></dependency></dependencies>"""
_PARENT = "<parent><groupId>g</groupId><artifactId>root</artifactId><version>1</version><relativePath>{}</relativePath>"
_PARENT += "</parent>"
_ON_CORE = "<dependency><groupId>g</groupId><artifactId>core</artifactId><version>1</version></dependency>"
_GRADLE_BUILD = """subprojects {
  apply plugin: 'java'
  dependencies { testImplementation files('/usr/share/java/junit4.jar', '/usr/share/java/hamcrest.jar') }
}
"""
_MANAGE = """import os, sys
from django.core.management import execute_from_command_line
os.environ["DJANGO_SETTINGS_MODULE"] = "settings"
execute_from_command_line(sys.argv)
"""
_RUNTESTS = """import sys, django
from django.conf import settings
from django.test.utils import get_runner
settings.configure()
django.setup()
sys.exit(get_runner(settings)().run_tests(sys.argv[1:]))
"""
_PYPROJECT = '[project]\nname = "a"\nversion = "1"\nrequires-python = ">=3.11"\n'
_MAVEN_FLAGS = "-Dsurefire.failIfNoSpecifiedTests=false -DfailIfNoTests=false"
_CARGO = "cargo test --no-fail-fast"

PROJECTS = {
    "pytest": Project(
        {
            "pyproject.toml": '[tool.pytest.ini_options]\npython_files = ["test_*.py", "check_*.py"]\n',
            "*tests/test_z.py": pytest_file("z"),
            "*tests/conftest.py": "def test_data():\n    pass\n",
            "*tests/factories.py": "def make():\n    pass\n",
            "*tests/data.json": "{}\n",
            "*tests/check_a.py": pytest_file("a"),
            "*tests/mixin.py": unittest_file("shared", "", "Shared"),
            "tests/test_heir.py": "from mixin import Shared\n\nclass TestHeir(Shared):\n    pass\n",
            "*-x/test_dash.py": pytest_file("dash"),
            "*@y/test_it's $b.py": pytest_file("b"),
            "*tests/c/[id]/test_c.py": pytest_file("c"),
            "tests/test_other.py": pytest_file("other"),
        },
        [
            ".: python3 -m pytest tests/test_z.py tests/check_a.py tests/test_heir.py ./-x/test_dash.py "
            "'./@y/test_it'\"'\"'s $b.py' tests/c"
        ],
        "z a shared dash b c",
    ),
    "unittest": Project(
        {
            "setup.py": "",
            "shop.py": "",
            "*tests/test_a.py": unittest_file("a", "import shop\nfrom unittest import TestCase"),
            "*tests/test_b.py": unittest_file("b", "import support\nfrom unittest import TestCase"),
            "tests/support.py": "",
            "*-v/test_c.py": unittest_file("c"),
            "tests/test_other.py": unittest_file("other"),
        },
        [
            ".: python3 -m unittest tests.test_a",
            ".: python3 -m unittest discover -s tests --pattern=test_b.py",
            ".: python3 -m unittest discover -s ./-v --pattern=test_c.py",
        ],
        "a b c",
    ),
    "no manifest": Project(
        {
            "pkg/shop.py": "",
            "pkg/store/__init__.py": "",
            "*pkg/tests/test_a.py": unittest_file("a", "import shop\nfrom unittest import TestCase"),
            "*pkg/tests/test_b.py": unittest_file("b", "import pkg.shop\nfrom unittest import TestCase"),
            "*pkg/tests/test_c.py": "import store\n" + pytest_file("c"),
        },
        [
            "pkg: python3 -m unittest tests.test_a",
            ".: python3 -m unittest pkg.tests.test_b",
            "pkg: python3 -m pytest tests/test_c.py",
        ],
        "a b c",
    ),
    "uv": Project(
        {
            "pyproject.toml": _PYPROJECT + '[dependency-groups]\ntests = ["pytest"]\n',
            "uv.lock": 'version = 1\nrequires-python = ">=3.11"\n',
            "*tests/test_a.py": pytest_file("a"),
        },
        [".: uv run --group=tests python -m pytest tests/test_a.py"],
        "a",
        "uv",
    ),
    "poetry": Project(
        {"api/pyproject.toml": "[tool.poetry]\npackage-mode = false\n", "*api/tests/test_a.py": unittest_file("a")},
        ["api: poetry run python -m unittest tests.test_a"],
        "a",
        "poetry",
    ),
    "manage": Project(
        {
            "site/manage.py": _MANAGE,
            "site/settings.py": "SECRET_KEY = 'a'\n",
            "site/shop/__init__.py": "",
            "*site/shop/tests.py": django_file("a"),
            "*site/v1.0/test_b.py": django_file("b"),
            "site/shop/test_other.py": django_file("other"),
        },
        ["site: python3 manage.py test shop.tests", "site: python3 manage.py test --pattern=test_b.py v1.0"],
        "a b",
        "django-admin",
    ),
    "runtests": Project(
        {
            "tests/runtests.py": _RUNTESTS,
            "tests/shop/__init__.py": "",
            "*tests/shop/tests.py": django_file("a") + "class TestDataMixin:\n    pass\n",
            "*tests/shop/views.py": "def test_view(request):\n    pass\n",
            "tests/shop/test_other.py": django_file("other"),
        },
        ["tests: python3 runtests.py shop.tests"],
        "a",
        "django-admin",
    ),
    "pytest-django": Project(
        {"manage.py": _MANAGE, "requirements/dev.txt": "pytest-django\n", "*shop/tests.py": django_file("a")},
        [".: python3 -m pytest shop/tests.py"],
    ),
    "vitest": Project(
        {
            "package.json": package("vitest --coverage", "vitest"),
            "*src/[id]/a (1).test.ts": vitest_file("a"),
            "*-w.test.ts": vitest_file("b"),
            "*test/setup.ts": "export function make() {}\n",
            "*test/shared.ts": "import { it } from 'vitest'\nexport function behaves(f) { it('c', f) }\n",
            "test/c.test.ts": "import fs from 'fs'\nimport { behaves } from './shared'\n"
            "behaves(() => fs.writeFileSync(process.env.MARKS + '/c', ''))\n",
            "src/other.test.ts": vitest_file("other"),
        },
        [".: npx --no-install vitest run 'src/[id]/a (1).test.ts' ./-w.test.ts test/c.test.ts"],
        "a b c",
        "vitest",
    ),
    "pnpm": Project(
        {
            "package.json": package("pnpm -r test", "vitest"),
            "pnpm-workspace.yaml": "packages: [packages/*]\n",
            "packages/a/package.json": package("tsc && vitest run"),
            "*packages/a/a.test.ts": vitest_file("a"),
            "packages/b/package.json": "{}",
            "*packages/b/b.test.ts": vitest_file("b"),
        },
        ["packages/a: pnpm exec vitest run a.test.ts", ".: pnpm exec vitest run packages/b/b.test.ts"],
        "a b",
        "vitest pnpm",
    ),
    "jest": Project(
        {
            "package.json": package(
                scripts={"test": "TZ=UTC jest --watch", "test:e2e": "jest --config e2e.json"}, jest={}
            ),
            "yarn.lock": "",
            "e2e.json": '{"testRegex": "e2e-spec.js$"}',
            "*src/[id]/a+.test.js": js_file("a"),
            "*-b.test.js": js_file("b"),
            "*test/c.e2e-spec.js": js_file("c"),
            "src/other.test.js": js_file("other"),
        },
        [
            ".: env TZ=UTC yarn run jest --runTestsByPath 'src/[id]/a+.test.js' ./-b.test.js",
            ".: yarn run jest --config e2e.json --runTestsByPath test/c.e2e-spec.js",
        ],
        "a b c",
        "jest yarn",
    ),
    "mocha": Project(
        {
            "package.json": package("mocha --require test/support/env --reporter spec test/", "mocha"),
            "test/support/env.js": "global.fs = require('fs')\n",
            "*test/a.js": js_file("a", ""),
            "*test/[b].js": js_file("b", ""),
            "test/other.js": js_file("other"),
        },
        [".: npx --no-install mocha --require test/support/env test/a.js 'test/[b].js'"],
        "a b",
        "mocha",
    ),
    "node": Project(
        {"*a.test.js": node_file("a"), "*[b].test.js": node_file("b"), "other.test.js": node_file("other")},
        [".: node --test a.test.js", ".: node './[b].test.js'"],
        "a b",
        "node",
    ),
    "playwright": Project(
        {
            "package.json": package("", "vitest"),
            "*e2e/a+.spec.ts": js_file("a", "import { it } from '@playwright/test'"),
        },
        [r".: npx --no-install playwright test '/e2e/a\+\.spec\.ts'"],
    ),
    "broken": Project(
        {"package.json": '{"scripts": [', "*a.test.js": js_file("a"), "*test/a.lua": "local a = 1\n"}, []
    ),
    "go": Project(
        {
            "svc/go.mod": "module svc\n\ngo 1.20\n",
            "*svc/b/b_test.go": go_file("b"),
            "*svc/b/c_test.go": go_file("c"),
            "*svc/b/support_test.go": "package p\n\nfunc build() {}\n",
            "svc/b/other_test.go": go_file("other"),
            "*svc/a_test.go": go_file("a", "//go:build integration && !windows\n\n"),
        },
        ["svc: go test ./b -run '^(TestB|TestC)$'", "svc: go test -tags=integration . -run '^(TestA)$'"],
        "a b c",
        "go",
    ),
    "cargo": Project(
        {
            "Cargo.toml": '[workspace]\nmembers = ["shop", "tool"]\nresolver = "2"\n',
            "shop/Cargo.toml": crate("shop", '[features]\nfull = []\n[[test]]\nname = "named"\npath = "checks/c.rs"\n'),
            "shop/src/lib.rs": "mod cart;\nmod other;\n",
            "shop/src/cart/mod.rs": "mod lines;\n",
            "*shop/src/cart/lines.rs": rust_module("inline"),
            "shop/src/other.rs": rust_module("other"),
            "*shop/tests/a.rs": rust_test("a"),
            "shop/tests/it/main.rs": "mod b;\n",
            "*shop/tests/it/b.rs": rust_test("b"),
            "*shop/checks/c.rs": rust_test("c"),
            "*shop/tests/d.rs": '#![cfg(all(feature = "full", not(feature = "lean")))]\n' + rust_test("d"),
            "*shop/tests/support/mod.rs": "pub fn build() {}\n",
            "tool/Cargo.toml": crate("tool"),
            "tool/src/main.rs": '#[path = "e.rs"]\nmod renamed;\nfn main() {}\n',
            "*tool/src/e.rs": rust_module("e"),
        },
        [
            f"shop: {_CARGO} --lib -- cart::lines::",
            f"shop: {_CARGO} --test=a --test=it --test=named",
            f"shop: {_CARGO} --features=full --test=d",
            f"tool: {_CARGO} --bins",
        ],
        "inline a b c d e",
        "cargo",
    ),
    "maven": Project(
        {
            "pom.xml": pom("root", _ROOT_POM),
            "core/pom.xml": pom("core", _PARENT.format("..")),
            "core/src/main/java/p/Core.java": "package p;\npublic class Core {}\n",
            "core/src/test/java/p/OtherTest.java": java_file("other", "class OtherTest"),
            "apps/web/pom.xml": pom("web", f"{_PARENT.format('../..')}<dependencies>{_ON_CORE}</dependencies>"),
            "*apps/web/src/test/java/p/ATest.java": java_file("a", "class ATest"),
            "*apps/web/src/test/java/p/Base.java": java_file("shared", "abstract class Base"),
            "apps/web/src/test/java/p/HeirTest.java": "package p;\npublic class HeirTest extends Base {}\n",
            "*apps/web/src/test/java/p/Builders.java": "package p;\nclass Builders {}\n",
        },
        [f".: mvn -pl apps/web -am test {_MAVEN_FLAGS} -Dtest=p.ATest,p.HeirTest"],
        "a shared",
        "mvn /usr/share/maven-repo/org/apache/maven/surefire /usr/share/java/junit4.jar",
    ),
    "gradle": Project(
        {
            "settings.gradle": "include 'apps:web', 'core'\nproject(':core').projectDir = file('libs/base')\n",
            "build.gradle": _GRADLE_BUILD,
            "*apps/web/src/test/java/p/ATest.java": java_file("a", "class ATest"),
            "apps/web/src/test/java/p/OtherTest.java": java_file("other", "class OtherTest"),
            "*libs/base/src/test/java/p/BTest.java": java_file("b", "class BTest"),
        },
        [".: gradle :apps:web:test --tests p.ATest", "libs/base: gradle test --tests p.BTest"],
        "a b",
        "gradle /usr/share/java/junit4.jar",
    ),
    "wrappers": Project(
        {
            "m/mvnw": "",
            "m/pom.xml": "<project>maven-failsafe-plugin</project>\n",
            "*m/src/test/java/p/ATest.java": "package p;\nclass ATest { @Nested class In { @Test void a() {} } }\n",
            "*m/src/test/java/p/BIT.java": java_file("b", "class BIT"),
            "g/gradlew": "",
            "g/build.gradle.kts": "",
            "*g/src/integrationTest/kotlin/CTest.kt": "package p\nclass CTest {\n  @Test fun `c d`() {}\n}\n",
        },
        [
            "m: ./mvnw test '-Dtest=p.ATest,p.ATest$*'",
            "m: ./mvnw verify -Dfailsafe.failIfNoSpecifiedTests=false "
            "-Dit.failIfNoSpecifiedTests=false -Dit.test=p.BIT",
            "g: ./gradlew :integrationTest --tests p.CTest",
        ],
    ),
    "dotnet": Project(
        {
            "Shop.Tests/Shop.Tests.csproj": "<Project />\n",
            "*Shop.Tests/Cart/A.cs": "namespace Shop;\npublic class ATests { [Fact] public void Adds() {} }\n",
            "*Shop.Tests/B.cs": "namespace Shop {\nclass BTests { [TestCase(1)] public void Adds(int a) {} }\n}\n",
            "*Shop.Tests/Builder.cs": "class Builder {}\n",
        },
        ["Shop.Tests: dotnet test Shop.Tests.csproj --filter 'FullyQualifiedName~ATests|FullyQualifiedName~BTests'"],
    ),
    "phpunit": Project(
        {
            "phpunit.xml.dist": "<phpunit />\n",
            "*tests/ATest.php": php_file("a", "ATest"),
            "*tests/BTest.php": php_file("b", "BTest"),
            "*tests/TestCase.php": "<?php\nabstract class TestCase {}\n",
            "tests/OtherTest.php": php_file("other", "OtherTest"),
        },
        [".: phpunit tests/ATest.php", ".: phpunit tests/BTest.php"],
        "a b",
        "phpunit",
    ),
    "composer": Project(
        {
            "composer.json": '{"require-dev": {"phpunit/phpunit": "^11.5 || ^12.0"}}',
            "*tests/ATest.php": php_file("a", "ATest"),
            "*tests/BTest.php": php_file("b", "BTest"),
        },
        [".: vendor/bin/phpunit tests/ATest.php tests/BTest.php"],
    ),
    "rspec": Project(
        {
            "Gemfile": "gem 'rspec'\n",
            "*spec/b_spec.rb": ruby_file("b"),
            "*spec/[a] *_spec.rb": ruby_file("a"),
            "*spec/spec_helper.rb": "def build; end\n",
            "spec/other_spec.rb": ruby_file("other"),
        },
        [".: bundle exec rspec spec/b_spec.rb 'spec/[a] *_spec.rb'"],
        "a b",
        "bundle rspec",
    ),
    "minitest": Project(
        {"*test/spec_a.rb": ruby_file("a", "require 'minitest/autorun'\n")},
        [".: ruby -Ilib -Itest test/spec_a.rb"],
        "a",
        "ruby",
    ),
    "rails": Project(
        {"Gemfile": "", "bin/rails": "", "*test/a_test.rb": "class ATest < T\n  test 'adds' do\n  end\nend\n"},
        [".: bin/rails test test/a_test.rb"],
    ),
}


def planned(host, root, project):
    """Write a project, index it, and return the plan for its starred files."""
    write(root, {path.removeprefix("*"): text for path, text in project.files.items()})
    client = host.client(root)
    assert client.call("manage_index", action="create")["status"] == "ok"
    graph = Graph(client.repository._writer.snapshot, root.name, load_language)
    return plan_tests(graph, [path[1:] for path in project.files if path.startswith("*")], files_in(str(root)))


def spelled(plan):
    return [f"{command.cwd}: {shlex.join(command.argv)}" for command in plan.commands]


def marks_left(root, plan, **env):
    """Run a plan's commands, which must pass, and return the marks that their tests left."""
    marks = root.with_name("marks")
    marks.mkdir()
    env = os.environ | {"MARKS": str(marks), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTEST_ADDOPTS": ""} | env
    for command in plan.commands:
        done = subprocess.run(command.argv, cwd=root / command.cwd, env=env, capture_output=True, text=True)
        assert done.returncode == 0, (command, done.stdout[-3000:], done.stderr[-3000:])
    return {mark.name for mark in marks.iterdir()}
