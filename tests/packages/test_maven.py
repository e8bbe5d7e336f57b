"""Maven's repository and Gradle's cache are laid out here as those programs leave them."""

from pathlib import Path

import pytest
from compiled_projects import listed, project, refusal, version, write_zip
from harness import write

from satori.core.errors import Ambiguous
from satori.packages import finding
from satori.packages.records import Editable


def coordinates(written):
    return "".join(f"<{tag}>{text}</{tag}>" for tag, text in zip(TAGS, written.split(":"), strict=False) if text)


TAGS = ("groupId", "artifactId", "version", "scope")


def pom(written, *needs, managed=(), parent="", rest=""):
    def entries(listed):
        texts = (each if each.startswith("<") else coordinates(each) for each in listed)
        return f"<dependencies>{''.join(f'<dependency>{text}</dependency>' for text in texts)}</dependencies>"

    return (
        f'<project xmlns="http://maven.apache.org/POM/4.0.0">{parent and f"<parent>{coordinates(parent)}</parent>"}'
        f"{coordinates(written)}{entries(needs)}<dependencyManagement>{entries(managed)}</dependencyManagement>"
        f"{rest}</project>"
    )


JSON_VERSION = "<properties><json.version>2.0</json.version></properties>"
POMS = {
    "org.acme:json:1.0": {},
    "org.acme:json:2.0": {},
    "org.acme:json:2.10": {},
    "org.acme:web:1.0": {"needs": ["org.acme:json:2.10", "org.acme:tests:1.0:test"]},
    "org.acme:core:1.0": {},
    "org.other:core:1.0": {},
    "org.acme:bom:1.0": {"managed": ["org.acme:json:${json.version}"], "rest": JSON_VERSION},
    "org.springframework.boot:spring-boot-dependencies:3.2.0": {
        "managed": ["org.acme:json:${json.version}", "org.acme:web:1.0"],
        "rest": JSON_VERSION,
    },
}


def install(home, for_gradle=False):
    for written, parts in POMS.items():
        group, artifact, release = written.split(":")
        folder = home / ".m2/repository" / group.replace(".", "/") / artifact / release
        if for_gradle:
            folder = home / ".gradle/caches/modules-2/files-2.1" / group / artifact / release
        text = pom(written, *parts.get("needs", ()), managed=parts.get("managed", ()), rest=parts.get("rest", ""))
        write(folder / ("1a" * for_gradle), {f"{artifact}-{release}.pom": text})
        name = f"{group.replace('.', '/')}/{artifact}/Main"
        write_zip(folder / ("2b" * for_gradle) / f"{artifact}-{release}.jar", {f"{name}.class": ""})
        if artifact != "core":
            write_zip(folder / ("3c" * for_gradle) / f"{artifact}-{release}-sources.jar", {f"{name}.java": ""})


def maven(tmp_path, text, **files):
    install(tmp_path / "home")
    return project(tmp_path / "app", {"pom.xml": text} | files)


def gradle(tmp_path, files, start=""):
    install(tmp_path / "home", for_gradle=True)
    return project(tmp_path / "app", files, start)


EXCLUDING = coordinates("org.acme:web:1.0") + (
    "<exclusions><exclusion><groupId>org.acme</groupId><artifactId>*</artifactId></exclusion></exclusions>"
)
OLDER = "<properties><json.version>1.0</json.version></properties>"


@pytest.mark.parametrize(
    ("text", "release"),
    [
        (pom("a:app:1", "org.acme:json:1.0"), "1.0"),
        (pom("a:app:1", "org.acme:json:[1.0]"), "1.0"),
        (pom("a:app:2.0", "org.acme:json:${project.version}"), "2.0"),
        (pom("a:app:1", "org.acme:web:1.0"), "2.10"),
        (pom("a:app:1", "org.acme:web:1.0", "org.acme:json:1.0"), "1.0"),
        (pom("a:app:1", "org.acme:json", parent="org.acme:bom:1.0"), "2.0"),
        (pom("a:app:1", "org.acme:json", parent="org.acme:bom:1.0", rest=OLDER), "1.0"),
        (pom("a:app:1", "org.acme:web:1.0", managed=["org.acme:bom:1.0:import"], rest=OLDER), "2.0"),
        (pom("a:app:1", "org.acme:json", managed=["org.acme:bom:1.0:import", "org.acme:json:1.0"]), "1.0"),
    ],
    ids="literal exact property indirect nearest parent overridden imported own".split(),  # noqa: SIM905
)
def test_maven_versions_are_chosen_as_maven_chooses(tmp_path, text, release):
    assert finding.named(maven(tmp_path, text), "json").parts[0].file.endswith(f"/json-{release}-sources.jar")


def test_what_is_excluded_or_for_anothers_tests_is_no_dependency(tmp_path):
    app = maven(tmp_path, pom("a:app:1", "org.acme:web:1.0"))
    assert listed(app) == {("org.acme:web", "1.0")}
    assert "No package tests" in refusal(app, "tests")
    write(app.root, {"pom.xml": pom("a:app:1", EXCLUDING)})
    assert "No package json" in refusal(app, "json")


def test_modules_inherit_and_depend_on_each_other(tmp_path):
    files = {
        "api/pom.xml": pom(":api", "org.acme:json", parent="a:top:1"),
        "web/pom.xml": pom(":site", "a:api:${project.version}", "org.acme:json:2.0", parent="a:top:1"),
    }
    app = maven(tmp_path, pom("a:top:1", managed=["org.acme:json:1.0"]), **files)
    assert version(app, "json") == "1.0" and "web has 2.0" in finding.named(app, "json").remark
    assert version(app, "org.acme:json:2.0") == version(project(tmp_path / "app", start="web"), "json") == "2.0"
    assert "and not 2.10" in refusal(app, "json@2.10")
    assert isinstance(finding.named(app, "a:api"), Editable)


def test_an_absent_source_has_its_command_and_is_noticed_when_it_comes(tmp_path):
    app = maven(tmp_path, pom("a:app:1", "org.acme:core:1.0", "org.other:core:1.0", "org.acme:json:9"))
    with pytest.raises(Ambiguous, match=r"org\.acme:core, org\.other:core"):
        finding.named(app, "core")
    assert "without its source" in refusal(app, "org.acme.core.Main", finding.imported)
    assert "-Dartifact=org.acme:json:9:jar:sources" in refusal(app, "json")
    assert "org.acme:json 9 is not downloaded" in refusal(app, "org.acme.json.Main", finding.imported)
    write_zip(tmp_path / "home/.m2/repository/org/acme/core/1.0/core-1.0-sources.jar", {"org/acme/core/Main.java": ""})
    assert version(app, "org.acme:core") == "1.0"


def test_a_version_that_files_do_not_fix_is_not_guessed(tmp_path):
    app = maven(tmp_path, pom("a:app:1", "org.acme:json:[1.0,3.0)"))
    assert "do not fix the version" in refusal(app, "json") and "2.10, 2.0, 1.0" in refusal(app, "json")
    assert "was asked for" in finding.named(app, "json@2.0").remark
    profile = f"<profiles><profile><id>old</id>{OLDER}</profile></profiles>"
    write(app.root, {"pom.xml": pom("a:app:1", "org.acme:json:${json.version}", rest=JSON_VERSION + profile)})
    assert version(app, "json") == "2.0" and "profile" in finding.named(app, "json").remark


def test_an_import_or_a_frame_leads_to_its_artifact(tmp_path):
    app = maven(tmp_path, pom("a:app:1", "org.acme:web:1.0"))
    for written in ("org.acme.json.Main", "org.acme.json.Main.Inner.call", "org.acme.json.*", "org.acme.json.parse"):
        assert finding.imported(app, written).dependency.name == "org.acme:json"
    assert finding.imported(app, "org.acme.app.Own") is None
    assert finding.holding(app, "org/acme/web/Main.java")[0].dependency.name == "org.acme:web"
    assert "has 2.10" in refusal(app, "/m2/json-1.0-sources.jar!/org/acme/json/Main.java", finding.holding)


def test_only_the_user_says_where_the_repository_is(tmp_path):
    install(tmp_path / "home/other")
    moved = f"{tmp_path}/home/other/.m2/repository"
    files = {"pom.xml": pom("a:app:1", "org.acme:json:1.0"), ".mvn/maven.config": f"-Dmaven.repo.local={moved}"}
    app = project(tmp_path / "app", files)
    assert "not downloaded" in refusal(app, "json")
    setting = "<localRepository>${user.home}/other/.m2/repository</localRepository>"
    write(app.home, {".m2/settings.xml": f"<settings><!-- <localRepository>/a< -->{setting}</settings>"})
    assert version(app, "json") == "1.0"


def test_a_pom_cannot_lead_out_of_the_repository_or_round_in_circles(tmp_path):
    write_zip(tmp_path / "home/private/1/private-1-sources.jar", {"a/B.java": ""})
    write(tmp_path, {"home/pom.xml": pom("a:top:1", "org.acme:json:1.0")})
    needs = (f"{tmp_path}/home:private:1", "org.acme:web:../json/1.0")
    text = pom("a:app:1", *needs, managed=["a:app:1:import"], parent="a:top:1")
    app = maven(tmp_path, text.replace("</parent>", "<relativePath>../home</relativePath></parent>"))
    assert "not valid" in refusal(app, "private")
    assert "do not fix" in refusal(app, "web")
    assert "No package json" in refusal(app, "json")


CATALOG = """[versions]
json = "2.0"
[libraries]
acme-json = { module = "org.acme:json", version.ref = "json" }
acme-bom = "org.acme:bom:1.0"
bare = { group = "org.acme", name = "json" }
[bundles]
all = ["acme-json"]
"""
BOOT = "plugins { id 'org.springframework.boot' version '3.2.0'; id 'io.spring.dependency-management' version '1' }\n"
SCRIPTS = {
    "implementation 'org.acme:json:1.0' // implementation 'org.acme:json:2.0'": "1.0",
    "testImplementation group: 'org.acme', name: 'json', version: '1.0'": "1.0",
    'val v: String = "2.0"\napi("org.acme:json:$v")': "2.0",
    "ext.versions = [json: '2.0']\napi \"org.acme:json:${versions.json}\"": "2.0",
    'api("org.acme:json:${property("jsonVersion")}")': "1.0",
    "implementation(libs.acme.json)": "2.0",
    "implementation libs.bundles.all": "2.0",
    "implementation(platform(libs.acme.bom))\nimplementation(libs.bare)": "2.0",
    "api 'org.acme:json:1.0'\napi 'org.acme:web:1.0'": "2.10",
    "api 'org.acme:json:1.0!!'\napi 'org.acme:web:1.0'": "1.0",
    "api enforcedPlatform('org.acme:bom:1.0')\napi 'org.acme:web:1.0'": "2.0",
    "constraints { api 'org.acme:json:2.0' }\napi 'org.acme:json'": "2.0",
    "api 'org.acme:json:1.0'\napi project(':lib')": "2.10",
    f"{BOOT}implementation 'org.acme:web'": "2.0",
    f"{BOOT}ext['json.version'] = '1.0'\nimplementation 'org.acme:web'": "1.0",
}


def test_gradle_versions_are_chosen_as_gradle_chooses(tmp_path):
    files = {
        "settings.gradle": "include 'app', 'lib'",
        "gradle.properties": "jsonVersion = 1.0\r\n",
        "gradle/libs.versions.toml": CATALOG,
        "lib/build.gradle": "api 'org.acme:web:1.0'",
        "app/build.gradle": "",
    }
    app = gradle(tmp_path, files, "app")
    for script, release in SCRIPTS.items():
        write(app.root, {"app/build.gradle": script})
        found = finding.named(app, "json")
        assert found.parts[0].file.endswith(f"/3c/json-{release}-sources.jar"), script
        assert "without running them" in found.remark


def test_a_lock_file_settles_what_a_script_leaves_open(tmp_path):
    app = gradle(tmp_path, {"build.gradle.kts": 'dependencies { implementation("org.acme:json:2.+") }'})
    assert "Run `gradle dependencies`" in refusal(app, "json")
    write(app.root, {"gradle.lockfile": "org.acme:json:2.0=compileClasspath\norg.acme:json:2.10=testRuntime\n"})
    found = finding.named(app, "json")
    assert (found.dependency.version, found.remark) == ("2.0", "")


def test_a_package_of_the_jdk_is_a_folder_of_its_archive(tmp_path):
    app = project(tmp_path / "app", {"pom.xml": pom("a:app:1")}, JAVA_HOME=tmp_path / "jdk")
    assert "lib/src.zip" in refusal(app, "java.util")
    write(tmp_path, {"jdk/release": 'JAVA_VERSION="21.0.2"\n'})
    names = ("java.base/java/util/List.java", "java.base/java/util/regex/Pattern.java")
    write_zip(Path(tmp_path, "jdk/lib/src.zip"), dict.fromkeys(names, ""))
    found = finding.imported(app, "java.util.List")
    assert (found.dependency.name, found.dependency.version) == ("java.util", "21.0.2")
    assert (found.parts[0].folder, found.parts[0].only) == ("java.base/", ("java/util/List.java",))
