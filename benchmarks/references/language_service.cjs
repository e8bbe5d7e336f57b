// Usage: node language_service.cjs ROOT NODE_MODULES SEED SIZE. Prints the record of truth.py for the scripts under ROOT.
const crypto = require("node:crypto");
const path = require("node:path");

const [root, modules, seed, size] = process.argv.slice(2);
const ts = require(path.join(modules, "typescript"));
const { rootNames, options } = require("../graph/oracles/typescript_api/project.cjs")({ ts, root, modules });

const service = ts.createLanguageService({
  ...ts.sys,
  useCaseSensitiveFileNames: () => true,
  getCompilationSettings: () => options,
  getScriptFileNames: () => rootNames,
  getScriptVersion: () => "1",
  getScriptSnapshot: (name) => (ts.sys.fileExists(name) ? ts.ScriptSnapshot.fromString(ts.sys.readFile(name)) : undefined),
  getDefaultLibFileName: ts.getDefaultLibFilePath,
});
const program = service.getProgram();
const checker = program.getTypeChecker();
const files = rootNames.map((name) => program.getSourceFile(name));

const KINDS = new Map([
  [ts.SyntaxKind.FunctionDeclaration, "function"],
  [ts.SyntaxKind.MethodDeclaration, "method"],
  [ts.SyntaxKind.MethodSignature, "method"],
  [ts.SyntaxKind.ClassDeclaration, "class"],
  [ts.SyntaxKind.InterfaceDeclaration, "interface"],
  [ts.SyntaxKind.TypeAliasDeclaration, "type"],
  [ts.SyntaxKind.EnumDeclaration, "type"],
  [ts.SyntaxKind.VariableDeclaration, "constant"],
  [ts.SyntaxKind.EnumMember, "constant"],
  [ts.SyntaxKind.PropertyDeclaration, "field"],
  [ts.SyntaxKind.PropertySignature, "field"],
  [ts.SyntaxKind.Parameter, "field"],
  [ts.SyntaxKind.GetAccessor, "property"],
  [ts.SyntaxKind.SetAccessor, "property"],
]);

function placeOf(file, offset) {
  const lines = file.text.slice(0, offset).split("\n");
  return [path.relative(root, file.fileName), lines.length, [...lines.at(-1)].length + 1];
}

// The declarations directly inside a file, a namespace or a type. Those inside a function are no symbols.
function childrenOf(node) {
  if (ts.isModuleDeclaration(node)) return node.body?.statements ?? [];
  if (ts.isTypeAliasDeclaration(node)) return ts.isTypeLiteralNode(node.type) ? node.type.members : [];
  return (node.statements ?? node.members ?? []).flatMap((child) => {
    if (ts.isVariableStatement(child)) return child.declarationList.declarations;
    if (!ts.isConstructorDeclaration(child)) return [child];
    return child.parameters.filter((parameter) => ts.isParameterPropertyDeclaration(parameter, child));
  });
}

// Adds the first definition of each symbol, by its file and qualified name.
function collect(parent, prefix, found) {
  for (const node of childrenOf(parent).filter((child) => child.name && ts.isMemberName(child.name))) {
    const name = prefix + node.name.text;
    const id = `${path.relative(root, node.getSourceFile().fileName)}::${name}`;
    const kind = node.initializer && ts.isFunctionLike(node.initializer) && !prefix ? "function" : KINDS.get(node.kind);
    const order = crypto.createHash("sha256").update(`${seed} ${id}`).digest("hex");
    if (kind && !found.has(id)) found.set(id, { name, kind, node: node.name, order });
    collect(node, `${name}.`, found);
  }
}

function* occurrencesOf(word) {
  const pattern = new RegExp(`(?<!\\w)${word.replaceAll("$", "\\$")}(?!\\w)`, "g");
  for (const file of files) {
    for (const match of file.text.matchAll(pattern)) yield [file, match.index];
  }
}

const isAny = (type) => Boolean(type && type.flags & (ts.TypeFlags.Any | ts.TypeFlags.Unknown));

// A key of an object that goes to, or comes from, an untyped place is like a member of an untyped receiver.
function isUntypedKey(node) {
  const holder = node.parent.parent;
  if (ts.isObjectLiteralExpression(holder)) return node.parent.name === node && isAny(checker.getContextualType(holder));
  return ts.isObjectBindingPattern(holder) && node.parent.initializer !== node && isAny(checker.getTypeAtLocation(holder));
}

function bindingAt(file, offset) {
  const node = ts.getTouchingPropertyName(file, offset);
  if (!ts.isMemberName(node) || ts.isInComment(file, offset) || isUntypedKey(node)) return undefined;
  const written = checker.getSymbolAtLocation(node);
  const symbol = written && written.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(written) : written;
  return symbol?.declarations?.length && symbol.escapedName !== ts.InternalSymbolName.Index ? symbol : undefined;
}

function caseOf({ name, kind, node }) {
  const home = node.getSourceFile();
  const symbol = { name, kind, at: placeOf(home, node.getStart()) };
  const record = { symbol, references: [], in_comments: [], related: [], unbound: [] };
  const seen = new Set([`${home.fileName}:${node.getStart()}`]);
  let isUsed = false;
  const groups = service.findReferences(home.fileName, node.getStart()) ?? [];
  for (const { fileName, textSpan, isDefinition } of groups.flatMap((group) => group.references)) {
    const file = program.getSourceFile(fileName);
    const text = file.text.slice(textSpan.start, textSpan.start + textSpan.length);
    const isKeyword = text !== node.text && ["this", "super", "default", "constructor"].includes(text);
    if (!files.includes(file) || isKeyword || seen.has(`${fileName}:${textSpan.start}`)) continue;
    seen.add(`${fileName}:${textSpan.start}`);
    const isInComment = ts.isInComment(file, textSpan.start);
    record[isInComment ? "in_comments" : "references"].push(placeOf(file, textSpan.start));
    isUsed ||= !isDefinition && !isInComment;
  }
  if (!isUsed) return undefined;
  for (const [file, offset] of occurrencesOf(node.text)) {
    if (seen.has(`${file.fileName}:${offset}`)) continue;
    const binding = bindingAt(file, offset);
    if (!binding) record.unbound.push(placeOf(file, offset));
    else if (binding.declarations.includes(node.parent)) record.related.push(placeOf(file, offset));
  }
  return record;
}

const symbols = new Map();
for (const file of files) collect(file, "", symbols);
const cases = [];
for (const symbol of [...symbols.values()].sort((a, b) => (a.order < b.order ? -1 : 1))) {
  const found = caseOf(symbol);
  if (found && cases.push(found) === Number(size)) break;
}
const names = files.map((file) => path.relative(root, file.fileName));
process.stdout.write(JSON.stringify({ oracle: `TypeScript ${ts.version}`, files: names, cases }));
