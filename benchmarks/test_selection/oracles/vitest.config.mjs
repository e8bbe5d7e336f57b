// Makes every function of the product note that it ran, unless one of the product's modules is being loaded.
import fs from "node:fs";
import path from "node:path";
import ts from "typescript";

const root = process.cwd();
const manifest = JSON.parse(fs.readFileSync("package.json", "utf8"));
const isProduct = (file) => /^src\/.*\.tsx?$/.test(file) && !/(^|\/)(tests|__tests__)\/|\.test\./.test(file);

function nameOf(node) {
  const isValue = node.parent.initializer === node;
  return node.name ?? (isValue ? node.parent.name : undefined);
}

function instrument(code, file) {
  const source = ts.createSourceFile(file, code, ts.ScriptTarget.Latest, true);
  const insertions = [];
  (function visit(node) {
    const name = ts.isConstructorDeclaration(node) ? node : ts.isFunctionLike(node) && nameOf(node);
    if (name && node.body) {
      const line = source.getLineAndCharacterOfPosition(name.getStart()).line + 1;
      const note = `globalThis.noteCall(${JSON.stringify(`${file}:${line}`)})`;
      if (ts.isBlock(node.body)) insertions.push([node.body.getStart() + 1, `${note};`]);
      else insertions.push([node.body.getStart(), `(${note}, `], [node.body.end, ")"]);
    }
    ts.forEachChild(node, visit);
  })(source);
  for (const [at, text] of insertions.sort((a, b) => b[0] - a[0])) code = code.slice(0, at) + text + code.slice(at);
  return `globalThis.loading++;${code}\n;globalThis.loading--;`;
}

export default {
  plugins: [
    {
      name: "note-calls",
      enforce: "pre",
      transform(code, id) {
        const file = path.relative(root, id);
        return isProduct(file) ? { code: instrument(code, file), map: null } : null;
      },
    },
  ],
  resolve: { alias: [{ find: new RegExp(`^${manifest.name}(/.*)?$`), replacement: `${root}/src$1/index.ts` }] },
  test: {
    include: ["src/**/*.test.{ts,tsx}"],
    setupFiles: ["./note-calls.mjs"],
    environment: fs.existsSync("node_modules/jsdom") ? "jsdom" : "node",
    pool: "threads",
    fileParallelism: false,
    reporters: ["dot"],
    silent: true,
    globals: true,
  },
};
