// usage: node declarations.cjs TYPESCRIPT_FOLDER < FILES
// Prints the declarations that TypeScript's parser finds, as rows of `Tag`. Those within functions are not asked for.
const fs = require("fs");
const ts = require(process.argv[2]);

const isRoutine = (node) => node !== undefined && ts.isFunctionLike(node) && node.body !== undefined;
const isAssignment = (node) => ts.isBinaryExpression(node) && node.operatorToken.kind === ts.SyntaxKind.EqualsToken;
const assigned = (node) => (isAssignment(node) ? assigned(node.right) : node);
const isType = (node) =>
  ts.isClassDeclaration(node) || ts.isInterfaceDeclaration(node) || ts.isTypeAliasDeclaration(node) || ts.isEnumDeclaration(node);

// Its name, and the name of what holds it.
function declared(node) {
  const parent = node.parent;
  if (isAssignment(node)) {
    if (!ts.isPropertyAccessExpression(node.left) || !isRoutine(assigned(node))) return [];
    const holder = node.left.expression.getText().replace(/\.prototype$/, "").split(".").pop();
    return [node.left.name, ["exports", "this"].includes(holder) ? "" : holder];
  }
  if (ts.isClassElement(node) || ts.isTypeElement(node) || ts.isEnumMember(node)) {
    const holder = ts.isObjectLiteralExpression(parent) || ts.isTypeLiteralNode(parent) ? parent.parent : parent;
    return [node.name, holder.name?.text ?? ""];
  }
  if (ts.isPropertyAssignment(node) && (isRoutine(node.initializer) || ts.isVariableDeclaration(parent.parent))) {
    return [node.name, parent.parent.name?.text ?? ""];
  }
  const isImport = /^require\(/.test((ts.isBindingElement(node) ? parent.parent : node).initializer?.getText() ?? "");
  const isVariable = ts.isVariableDeclaration(node) || ts.isBindingElement(node);
  return isType(node) || ts.isFunctionDeclaration(node) || (isVariable && !isImport) ? [node.name, ""] : [];
}

const rows = [];
for (const file of fs.readFileSync(0, "utf8").split("\n").filter(Boolean)) {
  const source = ts.createSourceFile(file, fs.readFileSync(file, "utf8"), ts.ScriptTarget.Latest, true);
  const visit = (node, isLocal) => {
    const [name, holder] = declared(node);
    const routine = [node, node.initializer, assigned(node)].some(isRoutine);
    if (name && ts.isIdentifier(name) && (!isLocal || routine || isType(node) || ts.isClassElement(node))) {
      const line = source.getLineAndCharacterOfPosition(name.getStart()).line + 1;
      rows.push([name.text, holder, file, line, "JavaScript", false, routine, !isLocal && name.text.length > 2]);
    }
    ts.forEachChild(node, (child) => visit(child, isLocal || ts.isFunctionLike(node)));
  };
  ts.forEachChild(source, (child) => visit(child, false));
}
console.log(JSON.stringify(rows));
