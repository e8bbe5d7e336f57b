// The functions and types that have a name, and the members that override others.
module.exports = ({ ts, checker, placeOf, isOwn }) => {
  function kindOf(node) {
    if (ts.isClassLike(node) || ts.isInterfaceDeclaration(node)) return "type";
    if (ts.isTypeAliasDeclaration(node) || ts.isEnumDeclaration(node)) return "type";
    if (ts.isFunctionLikeDeclaration(node)) return "function";
    if (ts.isMethodSignature(node) && ts.isInterfaceDeclaration(node.parent)) return "function";
  }

  function nameOf(node) {
    if (ts.isConstructorDeclaration(node)) {
      return node.getChildren().find((child) => child.kind === ts.SyntaxKind.ConstructorKeyword);
    }
    // The compiler takes `a` for the name in `a && function () {}` too.
    const operand = ts.isBinaryExpression(node.parent) && !ts.isAssignmentExpression(node.parent);
    return (ts.isExpression(node) && !operand && ts.getAssignedName(node)) || node.name;
  }

  function definedAt(node) {
    const kind = kindOf(node);
    const name = kind && nameOf(node);
    if (!name || !(ts.isMemberName(name) || ts.isStringLiteral(name) || ts.isConstructorDeclaration(node))) return [];
    const [file, line] = placeOf(name);
    return [{ file, line, name: name.text ?? "constructor", kind }];
  }

  function ancestorsOf(declaration, found = new Set()) {
    for (const clause of declaration.heritageClauses ?? []) {
      for (const type of clause.types.map((written) => checker.getTypeAtLocation(written))) {
        if (found.has(type)) continue;
        found.add(type);
        for (const base of type.symbol?.declarations ?? []) ancestorsOf(base, found);
      }
    }
    return found;
  }

  // An object literal implements the type that is expected where it stands.
  function expectedOf(literal) {
    const type = checker.getContextualType(literal);
    return type?.isUnion() ? type.types : type ? [type] : [];
  }

  function overridesAt(node) {
    const literal = ts.isObjectLiteralExpression(node);
    if (!literal && !ts.isClassLike(node) && !ts.isInterfaceDeclaration(node)) return [];
    const bases = literal ? expectedOf(node) : [...ancestorsOf(node)];
    return (node.members ?? node.properties)
      .flatMap((member) => (ts.isConstructorDeclaration(member) ? member.parameters.filter((each) => each.modifiers) : [member]))
      .filter((member) => member.name && ts.isMemberName(member.name))
      .flatMap((member) =>
        bases
          .flatMap((base) => base.getProperty(member.name.text)?.declarations ?? [])
          .filter((overridden) => overridden !== member && overridden.name && isOwn(overridden.getSourceFile()))
          .map((overridden) => [placeOf(member.name), placeOf(overridden.name)]),
      );
  }

  return { definedAt, overridesAt };
};
