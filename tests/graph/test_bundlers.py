"""Aliases of bundlers, frameworks and test runners, and the rules of workspaces. Each case is a folder."""

import json
from functools import partial

from edges import edges_of

from benchmarks.modules.compare import FAULTS, Import, Verdict, judge

# The project files, and then by specifier the file that `src/main.js` gets. With "", it gets none.
CASES = {
    "vite-object": (
        {
            "vite.config.ts": """
                import path from "node:path"
                const source: string = path.resolve(__dirname, "client")
                const at = (name: string) => path.join(source, name)
                export default defineConfig(({ mode }) => ({
                  // alias: { "@": "/wrong" },
                  resolve: { alias: {
                    "@": source, parts: at("widgets"), "~icons/": `${source}/art/`, api: source + "/net/client.js",
                    ["#"  + "x"]: fileURLToPath(new URL("./client/x", import.meta.url)), react: "preact/compat",
                    rooted: "/client/art", ...{ spread: new URL("client/art", import.meta.url).pathname },
                  } },
                }))""",
            "src/a.js": "",
        },
        {
            "@/a": "client/a.ts",
            "parts": "client/widgets/index.js",
            "~icons/star": "client/art/star.js",
            "api": "client/net/client.js",
            "#x/y?raw": "client/x/y.js",
            "react": "",
            "partsx": "",
            "rooted/sun": "client/art/sun.js",
            "spread/moon": "client/art/moon.js",
            "/client/b": "client/b.js",
        },
    ),
    "vite-array": (
        {
            "vite.config.mjs": r"""
                import { alias as shared } from "./tools/alias.js"
                const alias = [
                  { find: /^@pkg\/([^/]+)$/, replacement: resolve(import.meta.dirname, "parts/$1/src/entry.ts") },
                  { find: /^~/, replacement: resolve("styles") + "/" },
                  ...["one", "two"].map((name) => ({ find: `@${name}`, replacement: resolve(`./${name}`) })),
                  ...shared,
                ]
                export default { resolve: { alias } }""",
            "tools/alias.js": "export const alias = [{ find: 'kit', replacement: path.join(__dirname, '../box') }]",
        },
        {"@pkg/ui": "parts/ui/src/entry.ts", "~dark": "styles/dark.js", "@two/a": "two/a.js", "kit/a": "box/a.js"},
    ),
    "webpack": (
        {
            "config/webpack.common.js": """
                const paths = require("./paths")
                function resolve(folder) { return path.join(__dirname, "..", folder) }
                module.exports = {
                  module: { rules: [{ test: /\\.[jt]s'?$/, options: { modules: "wrong" } }] },
                  resolve: {
                    modules: [paths.shared, "node_modules"],
                    alias: { only$: resolve("lib/one.js"), both: [resolve("none"), resolve("lib")], gone: false },
                  },
                }""",
            "config/paths.js": "module.exports = { shared: path.resolve(process.cwd(), 'shared') }",
            "shared/gone.js": "",
            "config/wrong/thing.js": "",
        },
        {"only": "lib/one.js", "only/two": "", "both/two": "lib/two.js", "thing": "shared/thing.js", "gone": ""},
    ),
    "rspack": (
        {"rspack.config.js": "exports.resolve = { alias: { 'x/*': path.resolve('y/*.part') } }"},
        {"x/a": "y/a.part.js"},
    ),
    "rollup": (
        {"rollup.config.js": "export default { plugins: [alias({ entries: [{ find: 'u', replacement: './v' }] })] }"},
        {"u/a": "v/a.js"},
    ),
    "next": (
        {
            "next.config.js": """module.exports = {
                turbopack: { resolveAlias: { under: "./lib/score.js" } },
                webpack(config) {
                  config.resolve.alias["@a"] = path.join(__dirname, "aa")
                  config.resolve.alias.b = path.join(__dirname, "bb")
                  config.resolve.alias = { ...config.resolve.alias, c: path.resolve("cc") }
                  return config
                } }"""
        },
        {"under": "lib/score.js", "@a/x": "aa/x.js", "b/x": "bb/x.js", "c/x": "cc/x.js"},
    ),
    "chain": (
        {"vue.config.js": "chain((c) => c.resolve.alias.set('a', resolve('aa')).set('b', resolve('bb')))"},
        {"a/x": "aa/x.js", "b/x": "bb/x.js"},
    ),
    "nuxt": (
        {
            "nuxt.config.ts": "export default defineNuxtConfig({ srcDir: 'web', alias: { art: './images' } })",
            "src/a.js": "",
        },
        {"~/a": "web/a.js", "@/b": "web/b.js", "~~/c": "c.js", "#shared/d": "shared/d.js", "art/e": "images/e.js"},
    ),
    "sveltekit": (
        {"svelte.config.js": "export default { kit: { files: { lib: 'common' }, alias: { $db: 'server/db.js' } } }"},
        {"$lib/a": "common/a.js", "$lib": "common/index.js", "$db": "server/db.js", "$app/state": ""},
    ),
    "babel": (
        {
            ".babelrc": json.dumps(
                {"plugins": [["module-resolver", {"root": ["./app"], "alias": {"t": "./tt", "^@x-(.+)": "./xx/\\1"}}]]}
            )
        },
        {"screens/home": "app/screens/home.js", "t/a": "tt/a.js", "@x-b": "xx/b.js"},
    ),
    "jest": (
        {
            "package.json": json.dumps(
                {
                    "dependencies": {"axios": "1"},
                    "jest": {
                        "moduleNameMapper": {"^%(a|b)/(.*)$": "<rootDir>/x/$1/$2", "^axios$": "<rootDir>/fake.js"}
                    },
                }
            )
        },
        {"%b/c": "x/b/c.js", "axios": "", ("src/main.test.js", "axios"): "fake.js"},
    ),
    "unlisted": (
        {
            "tsconfig.json": json.dumps({"compilerOptions": {"paths": {"@/*": ["app/*"]}}, "include": ["app"]}),
            "src/b.js": "",
        },
        {"@/a": "app/a.ts", "@/b": ""},
    ),
    "workspace": (
        {
            "package.json": json.dumps(
                {"workspaces": ["parts/*"], "dependencies": {"old": "^1.0.0", "as": "workspace:new@*"}}
            ),
            "parts/old/package.json": json.dumps({"name": "old", "version": "2.0.0"}),
            "parts/old/index.js": "",
            "parts/new/package.json": json.dumps({"name": "new", "exports": {".": "./dist/main.js", "./hidden": None}}),
            "parts/new/src/hidden.ts": "",
            "examples/redux/package.json": json.dumps({"name": "redux"}),
            "examples/redux/index.js": "",
        },
        {"old": "", "new": "parts/new/src/main.ts", "as": "parts/new/src/main.ts", "new/hidden": "", "redux": ""},
    ),
    "links": (
        {
            "package.json": json.dumps(
                {
                    "workspaces": ["{apps,libs}/*"],
                    "dependencies": {"built": "file:kit/dist", "forced": "^1.0.0", "rushed": "workspace:*"},
                    "peerDependencies": {"peer": "^1.0.0"},
                    "resolutions": {"forced": "link:./ours"},
                }
            ),
            "pnpm-workspace.yaml": "onlyBuiltDependencies: [esbuild]",
            "libs/peer/package.json": json.dumps({"name": "peer", "version": "2.0.0"}),
            "kit/package.json": json.dumps({"name": "built"}),
            "ours/package.json": json.dumps({"name": "forced", "version": "2.0.0"}),
            "rush/package.json": json.dumps({"name": "rushed"}),
        },
        {
            "peer": "libs/peer/index.js",
            "built": "kit/src/index.ts",
            "forced": "ours/index.js",
            "rushed": "rush/index.js",
            "new": "",  # Another workspace has it.
        },
    ),
    "installed-base": (
        {
            "lerna.json": '{"version": "1.0.0"}',
            "tsconfig.json": json.dumps({"extends": ["@acme/tsconfig", "./node_modules/settings/base.json"]}),
            "packages/a/package.json": json.dumps({"name": "a", "exports": "./dist/index.js"}),
            "packages/settings/package.json": json.dumps({"name": "settings"}),
            "packages/settings/base.json": json.dumps({"compilerOptions": {"paths": {"b": ["../../b.ts"]}}}),
        },
        {"a/dist/inner": "packages/a/src/inner.ts", "b": "b.ts", "./shapes.d": "src/shapes.d.ts"},
    ),
    "star": (
        {"tsconfig.json": json.dumps({"compilerOptions": {"baseUrl": ".", "paths": {"*": ["types/*"]}}})},
        {"src/a": "src/a.ts", "@/b": "src/b.ts"},
    ),
    "outer-paths": (
        {"tsconfig.json": json.dumps({"compilerOptions": {"paths": {"@/*": ["./src/*"]}}}), "web/package.json": "{}"},
        {("web/src/main.ts", "@/a"): "web/src/a.ts"},
    ),
    "electron": (
        {
            "electron.vite.config.ts": """
                const source = resolve("src"), page = resolve(source, "page")
                export default {
                  main: { resolve: { alias: { "@": resolve(source, "main") } } },
                  renderer: { resolve: { alias: { "@": page } } },
                }"""
        },
        {("src/main/a.js", "@/log"): "src/main/log.ts", ("src/page/ui/a.js", "@/log"): "src/page/log.ts"},
    ),
    "laravel": (
        {"vite.config.js": "import laravel from 'laravel-vite-plugin'\nexport default { plugins: [laravel()] }"},
        {"@/a": "resources/js/a.js"},
    ),
    "nuxt-own": ({"nuxt.config.ts": "export default { alias: { kept: '~/stores' } }"}, {"kept/a": "stores/a.js"}),
}


def write(root, files):
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(f"{text or 'export {}'}\n")


def test_specifiers_lead_where_the_project_files_say(host, tmp_path):
    root = tmp_path / "repository"
    imports = []
    for name, (files, expected) in CASES.items():
        write(root / name, {"package.json": "{}"} | dict.fromkeys(filter(None, expected.values()), "") | files)
        for number, (asked, target) in enumerate(expected.items()):
            file, specifier = asked if isinstance(asked, tuple) else (f"src/main{number}.js", asked)
            write(root / name, {file: f'import "{specifier}"'})
            imports.append(Import(f"{name}/{file}", 1, specifier, target and f"{name}/{target}"))
    client = host.client(root)
    assert client.call("manage_index", action="create")["status"] == "ok"

    verdicts = judge(imports, partial(client.call, "call_graph"))

    assert [each for each in verdicts if each[0] in (*FAULTS, Verdict.BEYOND)] == []

    write(root, {"rollup/rollup.config.js": "alias({ entries: { u: './w' } })", "rollup/w/a.js": ""})
    assert [edge["to"] for edge in edges_of(client, "rollup/src/main0.js", "callees", "imports")] == ["rollup/w/a.js"]


DOUBLING = "".join(f"const a{n + 1} = [...a{n}, ...a{n}]\n" for n in range(50))
UNREADABLE = {
    "computed": {"vite.config.js": "export default { resolve: { alias: { lib: findIt() } } }"},
    "table": {"vite.config.js": "export default { resolve: { alias: { ...findThem() } } }"},
    "unclosed": {"vite.config.js": "export default { resolve: { alias: { lib: './lib' }"},
    "doubling": {"vite.config.js": f"const a0 = []\n{DOUBLING}export default {{ alias: a50 }}"},
    "circle": {"vite.config.js": "const a = b, c = 1\nconst b = a\nexport default { alias: { lib: a } }"},
    "extends": {"tsconfig.json": '{"extends": "./other"}', "other.json": '{"extends": "./tsconfig.json"}'},
    "chain": {"tsconfig.json": '{"extends": "./0"}'} | {f"{n}.json": f'{{"extends": "./{n + 1}"}}' for n in range(120)},
}


def test_a_project_file_that_cannot_be_read_is_named_and_costs_only_its_own_edges(host, tmp_path):
    root = tmp_path / "repository"
    for name, files in UNREADABLE.items():
        write(root / name, files | {"main.js": 'import "lib/a"\nimport "./near"', "near.js": ""})
    client = host.client(root)
    assert client.call("manage_index", action="create")["status"] == "ok"

    for name, files in UNREADABLE.items():
        reply = client.call("call_graph", symbol=f"{name}/main.js", relation="imports", direction="callees")

        assert [edge["to"] for edge in reply["edges"]] == [f"{name}/near.js"]
        assert f"{name}/{next(iter(files))}" in json.dumps(reply["warnings"])
