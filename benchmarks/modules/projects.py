"""Generates monorepos that use the compiler's settings at random.

Many files compete for each specifier, so that only the right order of search finds the right one.
"""

import json
import posixpath
from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import Any, TypeVar

T = TypeVar("T")
Json = dict[str, Any]

IMPORTS = 36  # In each project. Each has a file of its own.

_SUFFIXES = (".ts", ".tsx", ".d.ts", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".d.mts", ".ios.ts", "/index.ts")
_RARE = ("/index.js", "/index.d.ts", ".json", ".d.css.ts", ".d.json.ts", ".service.ts", ".native.tsx")
_WRITTEN = ("", "", "", "", ".js", ".js", ".js", ".ts", ".mjs", ".cjs", ".jsx", ".json", ".css", "/", "/index.js")
_STRATEGIES: tuple[Json, ...] = (
    {},
    *({"module": module} for module in ("commonjs", "esnext", "amd", "preserve", "node16", "node20", "NodeNext")),
    *({"module": "esnext", "moduleResolution": each} for each in ("classic", "node", "node10", "bundler", "Bundler")),
    *({"module": each, "moduleResolution": each} for each in ("node16", "nodenext")),
    {"target": "es2022"},
)
_PATHS: tuple[tuple[str, list[str]], ...] = (
    ("@app/*", ["src/*"]),
    ("@app/*", ["./missing/*", "./generated/*", "./src/*"]),
    ("@app/deep/*", ["${configDir}/generated/*"]),
    ("@app/a", ["src/deep/b.ts", "src/b"]),
    ("@app/*.js", ["generated/*.ts"]),
    ("service-*", ["src/*.service"]),
    ("part/*", ["${configDir}/*/a"]),
    ("*", ["generated/*", "src/*"]),
    ("@app", ["src/deep/a"]),
)
_BEFORE_A_NAME = (
    "./",
    "./",
    "../src/",
    "./deep/",
    "../generated/",
    "",
    "src/",
    "@app/",
    "@app/",
    "@app/deep/",
    "#own/",
)
_SWITCHES = (
    *("resolvePackageJsonExports", "resolvePackageJsonImports", "allowJs", "resolveJsonModule"),
    *("allowImportingTsExtensions", "allowArbitraryExtensions"),
)
_CONDITIONS = ("types", "import", "require", "node", "browser", "custom", "types@>=5.0", "types@<4", "default")
_STATEMENTS = (
    *['import * as a from "{}";'] * 5,
    'export * from "{}";',
    'import a = require("{}");',
    'export const a = import("{}");',
    'import type {{ A }} from "{}" with {{ "resolution-mode": "require" }};',
)


def write_projects(root: Path, seeds: Sequence[int], compiler: str) -> list[str]:
    """Write a project for each seed, and return their folders."""
    for seed in seeds:
        for path, text in _Project(seed, compiler).files.items():
            file = root / f"p{seed}" / path
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text)
    return [f"p{seed}" for seed in seeds]


class _Project:
    def __init__(self, seed: int, compiler: str) -> None:
        self.files: dict[str, str] = {}
        self._chance = Random(seed)
        self._scope = f"@p{seed}"
        self._workspace(compiler)
        for name in ("one", "two", "private"):
            self._library(name)
        self._application()
        for number in range(IMPORTS):
            self._importer(number)

    # Only `random` is promised to give the same numbers in every version of Python.

    def _one(self, options: Sequence[T]) -> T:
        return options[int(self._chance.random() * len(options))]

    def _some(self, options: Sequence[T], share: float) -> list[T]:
        return sorted((each for each in options if self._sometimes(share)), key=lambda _: self._chance.random())

    def _sometimes(self, share: float = 0.3) -> bool:
        return self._chance.random() < share

    def _json(self, path: str, content: Json) -> None:
        text = json.dumps(content, indent=1)
        if "config" in path and not path.endswith("package.json") and content and self._sometimes():
            text = f"// A comment.\n/* Another. */{text[:-2]},\n}}"
        self.files[path] = text + "\n"

    def _modules(self, folder: str, names: Sequence[str], share: float = 0.25) -> None:
        for name in names:
            for suffix in self._some(_SUFFIXES, share) + self._some(_RARE, share / 2):
                self.files[f"{folder}/{name}{suffix}"] = "{}\n" if suffix == ".json" else "export {};\n"

    def _workspace(self, compiler: str) -> None:
        globs = self._one((["app", "packages/*"], ["app", "packages/**", "!packages/private"], ["*", "packages/o*"]))
        manifest: Json = {"private": True, "devDependencies": {"typescript": f"^{compiler}"}}
        if self._sometimes():
            self.files["pnpm-workspace.yaml"] = "packages:\n" + "".join(f"  - '{glob}'\n" for glob in globs)
        else:
            manifest["workspaces"] = self._one((globs, {"packages": globs}))
        self._json("package.json", manifest)

    def _library(self, name: str) -> None:
        folder = f"packages/{name}"
        manifest: Json = {"name": f"{self._scope}/{name}", "type": self._one(("module", "commonjs"))}
        places = ["lib", "other"]
        for place in (".", *places):
            self._modules(posixpath.normpath(f"{folder}/{place}"), ("index", "a"), 0.15)
        if self._sometimes(0.5):
            places += ["output"] * 3
            self.files |= {f"{folder}/source/{each}.ts": "export {};\n" for each in ("index", "a")}
            options = {"outDir": "output", "declaration": True, "rootDir": self._one(("source", "${configDir}/source"))}
            if self._sometimes():
                options["declarationDir"] = "typings"
                places.append("typings")
            self._json(f"{folder}/tsconfig.json", {"compilerOptions": options, "include": ["source"]})
        for field in self._some(("main", "types", "typings", "module"), 0.4):
            ending = self._one(("/index.js", "/a.d.ts", "/a", "", "/a.ts"))
            manifest[field] = self._one(("", "./")) + self._one(places) + ending
        if self._sometimes(0.5):
            entries = {".": self._target(places, "index"), "./*": self._target(places, "*")}
            entries |= {"./named": self._target(places, "a"), "./*.js": self._target(places, "*"), "./index": None}
            manifest["exports"] = dict(self._some([*entries.items()], 0.7)) or self._target(places, "index")
        if self._sometimes():
            manifest["typesVersions"] = {"<4.0": {"*": ["old/*"]}, self._one((">=4.2", "*", "~4")): {"*": ["other/*"]}}
        self._json(f"{folder}/package.json", manifest)

    def _target(self, places: list[str], name: str, depth: int = 0) -> object:
        if depth > 1 or self._sometimes(0.4):
            return f"./{self._one(places)}/{name}{self._one(('.js', '.js', '.js', '.d.ts', '.ts', '.mjs', '.cjs'))}"
        if self._sometimes(0.15):
            return [self._target(places, name, depth + 1) for _ in range(2)]
        return {condition: self._target(places, name, depth + 1) for condition in self._some(_CONDITIONS, 0.45)}

    def _application(self) -> None:
        for folder in ("app/src", "app/src/deep", "app/generated", "app/checks", "app/typings", "src", "generated"):
            self._modules(folder, "ab")
        places = ["src", "generated"]
        imports = {"#own/*": self._target(places, "*"), "#exact": self._target(places, "b")}
        manifest: Json = {"name": f"{self._scope}/app", "type": self._one(("module", "commonjs"))}
        manifest["imports"] = imports | {"#library": f"{self._scope}/one"}
        manifest["exports"] = {".": self._target(places, "a"), "./*": self._target(places, "*")}
        manifest["dependencies"] = {"renamed": "file:../packages/private"}
        self._json("app/package.json", manifest)
        self._json("base.json", {"compilerOptions": self._options("app/")})
        self._json("app/middle-base.json", {"extends": "../base", "compilerOptions": self._options("")})
        shared: Json = {"name": f"{self._scope}/options"}
        shared |= self._one(({}, {"tsconfig": "base.json"}, {"exports": {".": "./base.json", "./base": "./base.json"}}))
        self._json("packages/options/package.json", shared)
        self._json("packages/options/base.json", {"compilerOptions": self._options("../../app/")})
        self._json("packages/options/tsconfig.json", {"files": [], "compilerOptions": self._options("../../app/")})
        if self._sometimes(0.6):
            self._config(f"app/{self._one(('tsconfig.json', 'tsconfig.json', 'jsconfig.json'))}", {"include": ["."]})
        else:
            self._solution()

    def _solution(self) -> None:
        own = self._one(({"include": ["src"]}, {"include": ["**/*"], "exclude": ["checks", "**/*.check.ts"]}))
        self._config("app/tsconfig.app.json", own)
        self._config("app/tsconfig.checks.json", {"include": ["checks/*", "**/*.check.ts"]})
        references = [{"path": f"./tsconfig.{name}.json"} for name in self._one((("app", "checks"), ("checks", "app")))]
        self._json("app/tsconfig.json", {"files": [], "references": references})
        if self._sometimes():
            self._config(
                "app/checks/tsconfig.json", {"files": [f"importer{number}.ts" for number in range(IMPORTS // 2)]}
            )

    def _config(self, path: str, listed: Json) -> None:
        up = "../" * (path.count("/") - 1) or "./"
        bases = (f"{up}../base.json", f"{up}middle-base", f"{self._scope}/options", f"{self._scope}/options/base")
        extended = self._some(bases, 0.35)
        config = {"compilerOptions": self._options(up), **listed}
        self._json(path, config | ({"extends": extended[0] if len(extended) == 1 else extended} if extended else {}))

    def _options(self, application: str) -> Json:
        """Return options for a config that reaches the application's folder by this path."""
        paths = self._some(_PATHS, 0.5)
        choices: Json = {
            "baseUrl": self._one((".", f"{application}src", application or ".", "${configDir}", None)),
            "paths": {key: [each if "$" in each else application + each for each in own] for key, own in paths},
            "rootDirs": [application + each for each in self._some(("src", "generated", "checks", "src/deep"), 0.8)],
            "moduleSuffixes": self._one(([".ios", ".native", ""], ["", ".ios"], [".native", ""])),
            "customConditions": self._one((["custom"], ["browser"])),
            "typeRoots": [f"{application}typings"],
        }
        choices |= {name: self._sometimes(0.6) for name in _SWITCHES}
        options = dict(self._some([*choices.items()], 0.3))
        options |= {"paths": choices["paths"]} if self._sometimes() else {}
        return options | (self._one(_STRATEGIES) if self._sometimes(0.7) else {})

    def _importer(self, number: int) -> None:
        package = f"{self._scope}/{self._one(('one', 'one', 'two', 'two', 'private', 'app'))}"
        whole = (
            "#exact",
            "#library",
            "@app",
            "service-a",
            "part/src",
            "part/generated",
            "renamed",
            "../../packages/one",
        )
        by_kind = (
            *[self._one(_BEFORE_A_NAME) + self._one("ab") + self._one(_WRITTEN)] * 3,
            *[package + self._one(("", "", "", "/a", "/a.js", "/named", "/index", "/lib/a"))] * 2,
            self._one(whole),
        )
        suffix = self._one((".ts", ".ts", ".ts", ".check.ts", ".mts", ".cts", ".js"))
        statements = ('import * as a from "{}";', 'require("{}");') if suffix == ".js" else _STATEMENTS
        path = f"app/{self._one(('src', 'src', 'checks'))}/importer{number}{suffix}"
        self.files[path] = self._one(statements).format(self._one(by_kind)) + "\n"
