// Where a name is called or passed on, and the declarations that the checker binds it to.
module.exports = ({ ts, checker, placeOf, isOwn }) => {
  const bare = (node) => ts.skipOuterExpressions(node);
  const isFunctionValue = (node) => ts.isFunctionExpression(node) || ts.isArrowFunction(node) || ts.isClassExpression(node);
  const isCallable = (node) => ts.isFunctionLike(node) || ts.isClassLike(node);

  function calleeOf(node) {
    if (ts.isCallExpression(node) || ts.isNewExpression(node)) return node.expression;
    if (ts.isDecorator(node)) return ts.isCallExpression(node.expression) ? undefined : node.expression;
    if (ts.isTaggedTemplateExpression(node)) return node.tag;
    if (ts.isJsxOpeningLikeElement(node) && !/^[a-z][^.]*$/.test(node.tagName.getText())) return node.tagName;
  }

  function nameOf(expression) {
    const node = bare(expression);
    if (ts.isPropertyAccessExpression(node)) return node.name;
    return ts.isIdentifier(node) || node.kind === ts.SyntaxKind.SuperKeyword ? node : undefined;
  }

  function symbolOf(name) {
    const shorthand = ts.isShorthandPropertyAssignment(name.parent) && name.parent.name === name;
    return shorthand ? checker.getShorthandAssignmentValueSymbol(name.parent) : checker.getSymbolAtLocation(name);
  }

  // What a variable, field or property is plainly set to.
  function valueOf(declaration) {
    if (ts.isShorthandPropertyAssignment(declaration)) return declaration.name;
    if (ts.isParameter(declaration) || ts.isBindingElement(declaration)) return undefined;
    const assignment = [declaration, declaration.parent].find((node) => node && ts.isAssignmentExpression(node, true));
    let value = ts.isExportAssignment(declaration) ? declaration.expression : (declaration.initializer ?? assignment?.right);
    while (value && ts.isAssignmentExpression((value = bare(value)), true)) value = value.right;
    const bound = value && ts.isCallExpression(value) && nameOf(value.expression)?.text === "bind";
    return bound ? value.expression.expression : value;
  }

  function destructured(element) {
    const key = element.propertyName ?? element.name;
    if (!ts.isObjectBindingPattern(element.parent) || !key.text) return undefined;
    return checker.getTypeAtLocation(element.parent).getProperty(key.text);
  }

  // The declarations of a symbol, and of what it stands for.
  function declarationsOf(symbol, found = new Set()) {
    if (symbol && symbol.flags & ts.SymbolFlags.Alias) symbol = checker.getAliasedSymbol(symbol);
    for (const declaration of symbol?.declarations ?? []) {
      if (found.has(declaration)) continue;
      found.add(declaration);
      const value = valueOf(declaration);
      const name = value && nameOf(value);
      if (name) declarationsOf(symbolOf(name), found);
      else if (value && isFunctionValue(value)) found.add(value);
      else if (ts.isBindingElement(declaration) && !isLocal(declaration)) declarationsOf(destructured(declaration), found);
    }
    return found;
  }

  function isLocal(declaration) {
    if (ts.isParameter(declaration)) return !ts.isParameterPropertyDeclaration(declaration, declaration.parent);
    if (!ts.isVariableDeclaration(declaration) && !ts.isBindingElement(declaration)) return false;
    const scope = ts.getEnclosingBlockScopeContainer(declaration);
    return !ts.isSourceFile(scope) && !ts.isModuleDeclaration(scope);
  }

  // An import of a package that is not installed leaves the repository, though the checker cannot follow it.
  function isFromPackage(expression) {
    let node = bare(expression);
    while (ts.isPropertyAccessExpression(node)) node = bare(node.expression);
    const declaration = ts.isIdentifier(node) && symbolOf(node)?.declarations?.[0];
    const statement = declaration && ts.findAncestor(declaration, (outer) => ts.isImportDeclaration(outer) || ts.isVariableDeclaration(outer));
    const specifier = statement && ts.tryGetModuleSpecifierFromDeclaration(statement);
    return Boolean(specifier) && !specifier.text.startsWith(".") && !checker.getSymbolAtLocation(specifier);
  }

  // The function or constructor that the call runs, where it has a name.
  function signatureOf(call) {
    const declaration = checker.getResolvedSignature(call)?.declaration;
    if (!declaration || ts.isJSDocSignature(declaration)) return [];
    if (ts.isConstructorDeclaration(declaration)) return [...declaration.symbol.declarations, declaration.parent];
    const named = ts.isFunctionDeclaration(declaration) || ts.isMethodDeclaration(declaration);
    return named || (isFunctionValue(declaration) && ts.getNameOfDeclaration(declaration)) ? declaration.symbol.declarations : [];
  }

  function placesOf(declaration) {
    const name = ts.getNameOfDeclaration(declaration);
    const constructor = ts.isConstructorDeclaration(declaration) && declaration.getChildren().find((child) => child.kind === ts.SyntaxKind.ConstructorKeyword);
    const places = [placeOf(name || constructor || declaration)];
    // `a.b = function c` has two names, which may be on two lines.
    const assigned = isFunctionValue(declaration) && ts.getAssignedName(declaration);
    return assigned ? [...places, placeOf(assigned)] : places;
  }

  function site(name, declarations) {
    const [file, line] = placeOf(name);
    const own = declarations.filter((declaration) => isOwn(declaration.getSourceFile()) && !ts.isSourceFile(declaration));
    const targets = new Map(own.flatMap(placesOf).map((place) => [place.join(":"), place]));
    return { file, line, name: name.getText(), targets: [...targets.values()] };
  }

  function called(call, callee, name) {
    const declared = [...declarationsOf(symbolOf(name))];
    const found = [...declared, ...signatureOf(call)].filter((declaration) => !isLocal(declaration) || holdsFunction(declaration));
    if (found.length === 0) return { ...site(name, []), bound: isFromPackage(callee) };
    // `const { max } = Math` is only another name for something outside.
    const functions = found.filter(isCallable);
    const outside = functions.length > 0 && !functions.some((declaration) => isOwn(declaration.getSourceFile()));
    const renames = (declaration) => ts.isBindingElement(declaration) || (valueOf(declaration) && nameOf(valueOf(declaration)));
    if (outside && found.every((declaration) => !isOwn(declaration.getSourceFile()) || renames(declaration))) {
      return { ...site(name, []), bound: !found.some((declaration) => isOwn(declaration.getSourceFile())) };
    }
    return site(name, found);
  }

  // `a["b"]()`, `a()()`, `(a || b)()`
  function calledWithoutName(call, callee) {
    const key = ts.isElementAccessExpression(callee) && callee.argumentExpression;
    const found = [...(key && ts.isStringLiteral(key) ? declarationsOf(symbolOf(key)) : []), ...signatureOf(call)];
    return { ...site(callee.getLastToken() ?? callee, found), bound: found.length > 0 };
  }

  function holdsFunction(declaration) {
    const value = valueOf(declaration);
    return Boolean(value) && isFunctionValue(value);
  }

  function isNamedUse(node) {
    if (!ts.isMemberName(node)) return false;
    const whole = ts.isPropertyAccessExpression(node.parent) && node.parent.name === node ? node.parent : node;
    if (ts.isShorthandPropertyAssignment(node.parent)) return true;
    const outer = ts.walkUpOuterExpressions(whole);
    const callee = calleeOf(outer);
    return ts.isExpressionNode(whole) && !(callee && nameOf(callee) === node);
  }

  function isHandedOn(name) {
    const whole = ts.isPropertyAccessExpression(name.parent) && name.parent.name === name ? name.parent : name;
    return !ts.isPropertyAccessExpression(whole.parent) || ["call", "apply", "bind"].includes(whole.parent.name.text);
  }

  function sitesAt(node) {
    const callee = calleeOf(node);
    const name = callee && nameOf(callee);
    if (name) return [called(node, callee, name)];
    if (callee && callee.kind !== ts.SyntaxKind.ImportKeyword) return [calledWithoutName(node, bare(callee))];
    if (!isNamedUse(node)) return [];
    const declarations = [...declarationsOf(symbolOf(node))];
    if (declarations.some(isCallable)) return [{ ...site(node, declarations), call: false }];
    if (!isHandedOn(node)) return [];
    // A variable, or something of no known type, may hold any function.
    const type = checker.getTypeAtLocation(node);
    const mayBeFunction = type.flags & ts.TypeFlags.Any || checker.getNonNullableType(type).getCallSignatures().length > 0;
    const bound = declarations.length > 0 ? !declarations.some(isLocal) : isFromPackage(node.parent);
    return mayBeFunction ? [{ ...site(node, declarations), call: false, bound }] : [];
  }

  return { sitesAt };
};
