"""Maven's and Gradle's dependencies choose among classes of one qualified name, and Lombok's accessors are uses."""

import shutil
from pathlib import Path

import pytest

CLOCK = "package lib; public class Clock { public static void tick() {} }"
USER = "package app; import lib.Clock; class User { void run() { Clock.tick(); } }"


def pom(name, body="", parent="<parent><groupId>g</groupId><artifactId>top</artifactId></parent>"):
    return f'<project xmlns="http://maven.apache.org/POM/4.0.0">{parent}<artifactId>{name}</artifactId>{body}</project>'


def needs(*listed):
    each = "<dependency><groupId>${{project.groupId}}</groupId><artifactId>{}</artifactId>{}</dependency>"
    return f"<dependencies>{''.join(each.format(*one.partition(' ')[::2]) for one in listed)}</dependencies>"


BUILDS = {
    "m/pom.xml": pom("top", "<groupId>g</groupId><properties><clock>old</clock></properties>", ""),
    "m/old/pom.xml": pom("old"),
    "m/far/new/pom.xml": pom("new"),
    "m/bridge/pom.xml": pom("bridge", needs("old <optional>true</optional>", "new")),
    "m/family/pom.xml": pom("family", needs("${clock}")),
    "m/property/pom.xml": pom("property", needs("${clock}")),
    "m/far/transitive/pom.xml": pom("transitive", needs("bridge")),
    "m/far/scoped/pom.xml": pom("scoped", needs("new <scope>test</scope>", "old")),
    "m/family/heir/pom.xml": pom(
        "heir", "<properties><clock>new</clock></properties>", "<parent><artifactId>family</artifactId>"
        "<groupId>g</groupId></parent>"
    ),
    "m/broken/pom.xml": "<project>",
    "g/settings.gradle": "include ':old', 'new-clock', ':bridge', 'shared', 'kts'\n"
    "project(':new-clock').projectDir = file('far/new')",
    "g/build.gradle": "project(':shared') { dependencies { implementation project(path: ':old') } }",
    "g/bridge/build.gradle": "dependencies {\n implementation project(':old')\n api project(':new-clock')\n}",
    "g/transitive/build.gradle": "dependencies {\r // api project(':old')\r api(\r project(':bridge')\r)\r}",
    "g/kts/build.gradle.kts": 'dependencies {\n testImplementation(project(":old"))\n api(projects.newClock)\n}',
}  # fmt: skip
MEANT = {
    "m/property/src/main": ["m/old"],
    "m/far/transitive/src/main": ["m/far/new"],
    "m/far/scoped/src/main": ["m/old"],
    "m/far/scoped/src/test": ["m/far/new"],
    "m/family/heir/src/main": ["m/far/new"],
    "m/broken/src/main": ["m/far/new", "m/old"],
    "g/shared/src/main": ["g/old"],
    "g/transitive/src/main": ["g/far/new"],
    "g/kts/src/main": ["g/far/new"],
    "g/kts/src/test": ["g/old"],
}


@pytest.fixture
def indexed(host, tmp_path):
    def index(files):
        for path, text in files.items():
            (tmp_path / "java" / path).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "java" / path).write_text(text)
        client = host.client(tmp_path / "java")
        assert client.call("manage_index", action="create")["status"] == "ok"
        return client

    return index


def test_the_class_path_chooses_among_namesakes_and_follows_an_edit(indexed, tmp_path):
    clocks = {f"{module}/src/main/java/Clock.java": CLOCK for module in ("m/old", "m/far/new", "g/old", "g/far/new")}
    client = indexed(BUILDS | clocks | {f"{folder}/java/User.java": USER for folder in MEANT})

    def meant(folder):
        symbol = f"{folder}/java/User.java::User.run"
        reply = client.call("call_graph", symbol=symbol, direction="callees", minConfidence="possible")
        return sorted(edge["to"].partition("/src/")[0] for edge in reply["edges"])

    assert {folder: meant(folder) for folder in MEANT} == MEANT
    (tmp_path / "java/m/pom.xml").write_text(BUILDS["m/pom.xml"].replace(">old<", ">new<"))
    assert meant("m/property/src/main") == ["m/far/new"]


def test_calls_of_generated_accessors_are_uses_of_their_field(indexed, tmp_path):
    shutil.copytree(Path(__file__).with_name("fixtures") / "java/lombok", tmp_path / "java")
    client = indexed({})

    def uses(field):
        references = client.call("find_references", symbol=f"shop/Model.java::{field}")["references"]
        return [(each["line"], each["alias"], each["confidence"]) for each in references if "alias" in each]

    assert uses("Address.city") == [(10, "getCity", "exact"), (27, "getCity", "exact")]
    assert uses("Address.floor") == [(45, "getFloor", "possible")]
    affected = client.call("change_impact", symbol="shop/Model.java::Address.city")["affected"]
    assert [each["symbolId"].partition("::")[2] for each in affected] == ["Uses.accessors", "Uses.values"]
