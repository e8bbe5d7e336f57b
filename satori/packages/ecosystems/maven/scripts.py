"""Reads what a Gradle project asks for from its scripts, in Groovy or Kotlin. They are not run, so some is missed."""

import re
from collections.abc import Callable, Iterator

from satori.languages.java.builds.gradle import BUILDS, SETTINGS, without_comments
from satori.packages.ecosystems.maven.catalogs import Catalogs
from satori.packages.ecosystems.maven.repositories import Key
from satori.packages.manifests import Reads
from satori.packages.paths import ancestors, below

_STRING = r"""(?:"(?:\$\{[^{}\n]{0,200}\}|[^"\n])*+"|'[^'\n]*+')"""
_CONFIGURATION = re.compile(
    r"(?i:.*(?:implementation|compile|compileOnly|runtime|runtimeOnly|annotationProcessor))"
    r"|api|.*Api|kapt.*|ksp.*|developmentOnly|mavenBom|dependency|force"
)
_DECLARATION = re.compile(
    rf"""\b(?P<configuration>\w++)"?[ \t]*+(?:\(\s*+)?(?:(?P<platform>platform|enforcedPlatform)\s*+\(\s*+)?
    (?: (?P<literal>{_STRING}) (?:\)?\s*+\{{\s*+version\s*+\{{\s*+strictly[ (]++(?P<strictly>{_STRING}))?
      | group\s*+[:=]\s*+(?P<group>{_STRING}),\s*+name\s*+[:=]\s*+(?P<name>{_STRING})
        (?:,\s*+version\s*+[:=]\s*+(?P<version>{_STRING}|[\w.]++))?
      | project\(\s*+(?:path\s*+[:=]\s*+)?(?P<project>{_STRING})
      | (?P<accessor>\w++\.[\w.]++) )""",
    re.VERBOSE,
)
_CONSTRAINTS = re.compile(r"\bconstraints\s*+\{(?:[^{}]++|\{(?:[^{}]++|\{[^{}]*+\})*+\})*+\}")
# As in `def a = '1'`, `val a: String = "1"`, `a: '1'`, `extra["a"] = "1"`, `set("a", "1")` and `val a by extra("1")`.
_VARIABLE = re.compile(
    r"""(?<![\w.-])([\w.-]++)(?:["']?\]?(?::\s*+String)?\s*+[=:]|["'],|\s++by\s++extra\()\s*+["']([^"'\n$]++)["']"""
)
_PROPERTY = re.compile(r"^[ \t]*+([\w.-]++)[ \t]*+[=:][ \t]*+(\S++)", re.MULTILINE)
_REFERENCE = re.compile(r"\$\{([^{}]*+)\}|\$([\w.]++)")
_APPLIED = re.compile(r"""\bapply\W{1,3}from\s*+[:=][^"'\n]{0,40}["'](?:\$[\w.{}]++/)?([^"'\n]++)""")
_PLUGIN = re.compile(rf"""\bid[ (]++["']([\w.-]++)["']\)?[ \t]*+\.?version[ (]++({_STRING}|[\w.]++)""")
_ALIAS = re.compile(r"\balias\(([\w.]++)\)")
_SPRING_BOOT = "org.springframework.boot"
_SPRING_MANAGEMENT = "io.spring.dependency-management"


class Script:
    """What one project declares, itself and through the scripts above it."""

    def __init__(self, reads: Reads, admitted: Callable[[str], str], folder: str, top: str, catalogs: Catalogs) -> None:
        """`admitted` returns the text of a file, unless the repository's rules withhold it."""
        self.direct: list[tuple[Key, str]] = []
        self.least: list[tuple[Key, str]] = []  # Constraints, which a higher version may overrule.
        self.forced: dict[Key, str] = {}
        self.platforms: list[tuple[Key, str]] = []
        self.enforced_platforms: list[tuple[Key, str]] = []
        self.spring_boms: list[tuple[Key, str]] = []  # These overrule all but a direct dependency's own version.
        self.projects: list[str] = []  # The folders of those that it depends on.
        self.variables: dict[str, str] = {}
        self._top = top
        self._catalogs = catalogs
        folders = list(ancestors(folder, top))
        texts = [_text(reads, admitted, above, top) for above in folders]
        for above, text in zip(reversed(folders), reversed(texts), strict=True):
            self.variables |= dict(_PROPERTY.findall(admitted(f"{above}/gradle.properties"))) | _variables(text)
        for text in texts:
            if text is texts[0] or re.search(r"\b(?:sub|all)projects\b", text):
                self._read("\n".join(_CONSTRAINTS.findall(text)), self.least)
                self._read(_CONSTRAINTS.sub("", text), self.direct)
        settings = "\n".join(without_comments(reads.text(f"{top}/{name}")) for name in SETTINGS)
        self._read_spring_boot("\n".join((*texts, settings)))

    def _read(self, text: str, declared: list[tuple[Key, str]]) -> None:
        for found in _DECLARATION.finditer(text):
            configuration = found["configuration"]
            if not _CONFIGURATION.fullmatch(configuration):
                continue
            if found["project"]:
                folder = below(self._top, found["project"][1:-1].strip(":").replace(":", "/"))
                self.projects += [folder] if folder else []
            for key, written in self._coordinates(found):
                version, strict, preferred = written.partition("!!")
                version = preferred or version
                if configuration == "mavenBom":
                    self.spring_boms.append((key, version))
                elif found["platform"] == "platform":
                    self.platforms.append((key, version))
                elif found["platform"]:
                    self.enforced_platforms.append((key, version))
                elif configuration in ("force", "dependency"):
                    self.forced[key] = version
                else:
                    declared.append((key, version))
                    self.forced |= {key: version} if strict else {}

    def _coordinates(self, found: re.Match[str]) -> Iterator[tuple[Key, str]]:
        if accessor := found["accessor"]:
            yield from self._catalogs.libraries.get(accessor.removesuffix(".get"), ())
            if accessor in self._catalogs.libraries:
                return
        if found["group"]:
            yield Key(self._value(found["group"]), self._value(found["name"])), self._value(found["version"] or "''")
        elif not found["project"]:
            group, artifact, version = f"{self._value(found['literal'] or accessor)}::".split(":")[:3]
            version = f"{self._value(found['strictly'])}!!" if found["strictly"] else version.partition("@")[0]
            if Key(group, artifact).is_valid:
                yield Key(group, artifact), version

    def _value(self, expression: str) -> str:
        """Evaluate a string or a variable. What is not known stays as `${name}`."""
        text = expression[1:-1] if expression[0] in "\"'" else f"${{{expression}}}"
        return _REFERENCE.sub(lambda found: self._variable(found[1] or found[2] or "") or found[0], text)

    def _variable(self, expression: str) -> str:
        """Look up `a`, `versions.a`, `property("a")` or `libs.versions.a.get()`."""
        if version := self._catalogs.versions.get(expression.removesuffix(".get()")):
            return version.removesuffix("!!")
        quoted = re.search(r"""["']([\w.-]+)["']""", expression)
        return self.variables.get(quoted[1] if quoted else expression.rpartition(".")[2], "")

    def _read_spring_boot(self, text: str) -> None:
        plugins = dict(self._catalogs.plugins.get(alias, ("", "")) for alias in _ALIAS.findall(text))
        plugins |= {plugin: self._value(version) for plugin, version in _PLUGIN.findall(text)}
        if version := plugins.get(_SPRING_BOOT):
            bom = (Key(_SPRING_BOOT, "spring-boot-dependencies"), version)
            if _SPRING_MANAGEMENT in plugins or _SPRING_MANAGEMENT in text:
                self.spring_boms.insert(0, bom)
            elif "BOM_COORDINATES" in text:
                self.platforms.append(bom)


def _text(reads: Reads, admitted: Callable[[str], str], folder: str, top: str) -> str:
    """Return a folder's script, with those that it applies."""
    text = "\n".join(without_comments(reads.text(f"{folder}/{name}")) for name in BUILDS)
    names = dict.fromkeys(name for name in _APPLIED.findall(text) if name.endswith((".gradle", ".gradle.kts")))
    applied = dict.fromkeys(filter(None, (below(folder, name) or below(top, name) for name in names)))
    return "\n".join((text, *(without_comments(admitted(path)) for path in applied)))


def _variables(text: str) -> dict[str, str]:
    """Return the strings that a script gives to names. A name that is given two is not known."""
    found: dict[str, str] = {}
    for written, value in _VARIABLE.findall(text):
        name = written.rpartition("ext.")[2]
        found[name] = value if found.get(name, value) == value else ""
    return found
