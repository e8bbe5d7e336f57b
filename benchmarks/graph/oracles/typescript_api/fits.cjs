// Usage: node fits.cjs ROOT NODE_MODULES. Prints each member of a class or an object beside the member of an interface
// that it stands for, where the compiler lets the one be assigned to the other.
const path = require("node:path");

const [root, modules] = process.argv.slice(2);
const ts = require(path.join(modules, "typescript"));
const settings = require("./project.cjs")({ ts, root, modules });
const isOwn = (name) => name.startsWith(root + "/") && !name.includes("/node_modules/", root.length);
const isType = (node) => ts.isClassDeclaration(node) || ts.isInterfaceDeclaration(node) || ts.isTypeAliasDeclaration(node);
const MARK = "__erased_";

function descendants(node, found = []) {
  ts.forEachChild(node, (child) => void (found.push(child), descendants(child, found)));
  return found;
}

// The compiler cannot be asked whether some `A<T>` fits some `B<U>`. So each generic type gets an alias on its last
// line, in which every type argument is `any`.
function withErasedTypes(name, text) {
  const nodes = descendants(ts.createSourceFile(name, text, ts.ScriptTarget.Latest));
  for (const node of nodes.filter((each) => isType(each) && each.name && each.typeParameters).sort((a, b) => b.end - a.end)) {
    const alias = `;type ${MARK}${node.pos} = ${node.name.text}<${node.typeParameters.map(() => "any")}>;`;
    text = text.slice(0, node.end) + alias + text.slice(node.end);
  }
  return text;
}

const host = ts.createCompilerHost(settings.options, true);
host.readFile = (name) => {
  const text = ts.sys.readFile(name);
  return text && isOwn(name) && /\.[cm]?tsx?$/.test(name) ? withErasedTypes(name, text) : text;
};
const program = ts.createProgram({ ...settings, host });
const checker = program.getTypeChecker();

function placeOf(node) {
  const file = node.getSourceFile();
  return [path.relative(root, file.fileName), file.text.slice(0, node.getStart()).split("\n").length];
}

function typeOf(node) {
  if (ts.isObjectLiteralExpression(node)) return checker.getWidenedType(checker.getTypeAtLocation(node));
  const later = node.typeParameters && node.parent.statements?.find((each) => each.pos >= node.end && each.name?.text.startsWith(MARK));
  return checker.getDeclaredTypeOfSymbol((later || node).symbol);
}

const nodes = program.getSourceFiles().filter((file) => isOwn(file.fileName)).flatMap((file) => descendants(file));
const hasFunction = (literal) => literal.properties.some((member) => ts.isFunctionLike(member.initializer ?? member));
const isInterface = (node) => isType(node) && !ts.isClassDeclaration(node) && !node.name.text.startsWith(MARK);
const given = nodes.filter((node) => ts.isClassLike(node) || (ts.isObjectLiteralExpression(node) && hasFunction(node))).map(typeOf);
const isCallable = (member) => checker.getNonNullableType(checker.getTypeOfSymbol(member)).getCallSignatures().length > 0;
const namesOf = (member) => (member?.declarations ?? []).map(ts.getNameOfDeclaration).filter((name) => name && isOwn(name.getSourceFile().fileName));

const pairs = new Map();
for (const wanted of nodes.filter(isInterface).map(typeOf).filter((type) => !type.isUnion())) {
  const methods = wanted.getProperties().filter((member) => namesOf(member).length && isCallable(member));
  const sharing = given.filter((type) => methods.some((member) => type.getProperty(member.name)));
  for (const type of sharing.filter((each) => checker.isTypeAssignableTo(each, wanted))) {
    for (const member of methods) {
      for (const own of namesOf(type.getProperty(member.name))) {
        for (const pair of namesOf(member).map((other) => [placeOf(own), placeOf(other)])) pairs.set(pair.join(), pair);
      }
    }
  }
}
process.stdout.write(JSON.stringify([...pairs.values()]));
