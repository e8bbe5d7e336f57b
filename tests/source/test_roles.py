"""Which files are tests, and which are generated."""

import pytest

from satori.languages import load_language
from satori.languages.roles import role_of
from satori.source.filetypes import language_of

JUNIT = "import org.junit.jupiter.api.Test;\n"
UNITTEST = "class Cart(TestCase):\n    def test_total(self):\n        pass\n"
MOCHA = 'describe("cart", () => {})\n'

BY_PATH = {
    "source": """
        src/main/java/a/OpenApiSpec.java src/main/java/a/test/LoadTest.java a/src/commonMain/kotlin/TestClock.kt
        api/PodSpec.go api/pod_spec.go spec/pod.go pkg/test/fake.go cmd/test.go
        src/spec/x.py django/test/client.py commands/test.py jinja/tests.py openapi_spec.py latest.py
        src/OpenApiSpec.ts src/spec/parse.ts src/ab-test.js lib/rack/test/methods.rb lib/gem_spec.rb lib/test/case.ex
        tokio-test/src/lib.rs src/spec.rs Models/SpeedTest.cs Sources/App/LoadTest.swift src/Spec/Rule.php
        src/OpenApi/Spec.hs src/spec/reader.c src/main/scala/TableSpec.scala src/app/spec.clj
    """,
    "test": """
        test_cart.py shop/cart_test.py conftest.py shop/tests/models.py test/support.py cart_test.go a/testdata/x.go
        a/src/test/java/Fake.java a/src/androidTest/kotlin/A.kt src/test/resources/app/src/main/java/A.java
        src/a.test.ts src/a.spec.tsx src/a.cy.js src/__tests__/a.js packages/a/test/b.js a/tests/b.rs src/tests.rs
        spec/cart_spec.rb gems/a/test/helper.rb Shop.Tests/Cart.cs Shop.UnitTests/Cart.cs Tests/ShopTests/A.swift
        apps/a/test/a_test.exs src/a_SUITE.erl a/test/a_test.dart spec/a_spec.lua t/basic.pl a/test/Spec.hs
        src/a_unittest.cc cart.bats Cart.Tests.ps1 src/Token.t.sol main.tftest.hcl a/test/data.json tests/a.txt
    """,
    "config": ".github/workflows/test.yml spec/openapi.yaml api.spec.json docker-compose.test.yml",
    "generated": "api.pb.go api.pb.gw.go api_pb2.py api_pb2_grpc.py a.g.dart Form.Designer.cs __generated__/a.ts",
    "docs": "docs/test/a.txt tests/README.md spec/a.md",
}


def role(path, text=""):
    return role_of(path, load_language(language_of(path.rpartition("/")[2])), text.encode())


@pytest.mark.parametrize("expected", BY_PATH)
def test_a_path_that_decides(expected):
    paths = BY_PATH[expected].split()
    assert {path: role(path) for path in paths} == dict.fromkeys(paths, expected)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("shop/tests.py", UNITTEST),
        ("shop/test/cart.py", UNITTEST),
        ("app/CartTest.java", JUNIT),
        ("app/test/org/Cart.java", JUNIT),
        ("app/CartSpec.scala", "import org.scalatest.flatspec.AnyFlatSpec\n"),
        ("spec/cartSpec.js", MOCHA),
        ("src/cart-test.js", MOCHA),
        ("pkg/test/suite.go", 'import (\n\t"testing"\n)\n'),
        ("src/cart/test.rs", "#[tokio::test]\nasync fn total() {}\n"),
        ("Shop/CartTests.cs", "    [Fact]\n"),
        ("lib/cart_spec.rb", "RSpec.describe Cart do\nend\n"),
        ("src/CartTest.php", "class CartTest extends TestCase {}\n"),
        ("src/CartTest.cpp", "TEST(Cart, Total) {}\n"),
    ],
)
def test_a_doubtful_path_is_a_test_only_if_its_text_defines_tests(path, text):
    assert (role(path), role(path, text)) == ("source", "test")


def test_code_that_serves_tests_or_holds_its_own_is_source():
    assert role("src/main/java/a/TestRunner.java", JUNIT) == "source"
    assert role("src/cart.rs", "#[test]\nfn total() {}\n") == "source"
    assert role("shop/test/runner.py", "class Result:\n    @property\n    def test_index(self): ...\n") == "source"
