// Usage: node main.cjs ROOT NODE_MODULES. Prints the record of truth.py for the scripts under ROOT.
const path = require("node:path");

const [root, modules] = process.argv.slice(2);
const ts = require(path.join(modules, "typescript"));

const program = ts.createProgram(require("./project.cjs")({ ts, root, modules }));
const checker = program.getTypeChecker();
const isOwn = (file) => file.fileName.startsWith(root + "/") && !file.fileName.includes("/node_modules/", root.length);

function placeOf(node) {
  const file = node.getSourceFile();
  // The compiler also ends lines at U+2028 and the like; a line here ends at LF alone.
  file.lineFeeds ??= [...file.text.matchAll(/\n/g)].map((match) => match.index);
  const found = ts.binarySearch(file.lineFeeds, node.getStart(), (at) => at, ts.compareValues);
  return [path.relative(root, file.fileName), (found < 0 ? ~found : found) + 1];
}

const context = { ts, checker, placeOf, isOwn };
const { sitesAt } = require("./sites.cjs")(context);
const { definedAt, overridesAt } = require("./definitions.cjs")(context);
const truth = { oracle: `TypeScript ${ts.version}`, files: [], sites: [], defined: [], overrides: [] };

function visit(node) {
  truth.sites.push(...sitesAt(node));
  truth.defined.push(...definedAt(node));
  truth.overrides.push(...overridesAt(node));
  ts.forEachChild(node, visit);
}

for (const file of program.getSourceFiles().filter(isOwn)) {
  if (file.fileName.endsWith(".json")) continue;
  truth.files.push(path.relative(root, file.fileName));
  visit(file);
}
process.stdout.write(JSON.stringify(truth));
