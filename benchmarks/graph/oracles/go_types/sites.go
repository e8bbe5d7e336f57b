package main

import (
	"go/ast"
	"go/types"
)

// sites lists calls and composite literals. A conversion, or a function that is only named, counts for precision alone.
func sites(file *ast.File, info *types.Info) (found []record) {
	seen := map[*ast.Ident]bool{}
	add := func(callee ast.Expr, isCall bool) {
		name, qualifier := lastName(callee)
		if name == nil || seen[name] {
			return
		}
		seen[name] = true
		site := named(name)
		site["call"] = isCall
		object := info.Uses[name]
		if _, fromPackage := info.Uses[qualifier].(*types.PkgName); object == nil && !fromPackage || isLocal(object) {
			site["bound"] = false
		} else if object != nil {
			if at, inside := locate(object.Pos()); inside {
				site["targets"] = append([]place{at}, standsFor[at]...)
				if _, isType := object.(*types.TypeName); isType {
					site["targets"] = append(aliased(object), at)
				}
			}
		}
		found = append(found, site)
	}
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.CallExpr:
			name, _ := lastName(node.Fun)
			add(node.Fun, name != nil && isCallable(info.Uses[name]))
		case *ast.CompositeLit:
			add(node.Type, true)
		case *ast.Ident:
			if object := info.Uses[node]; object != nil && isCallable(object) {
				add(node, false)
			}
		}
		return true
	})
	return found
}

func lastName(expression ast.Expr) (name, qualifier *ast.Ident) {
	switch node := expression.(type) {
	case *ast.Ident:
		return node, nil
	case *ast.SelectorExpr:
		qualifier, _ = node.X.(*ast.Ident)
		return node.Sel, qualifier
	case *ast.ParenExpr:
		return lastName(node.X)
	case *ast.StarExpr:
		return lastName(node.X)
	case *ast.IndexExpr:
		return lastName(node.X)
	case *ast.IndexListExpr:
		return lastName(node.X)
	}
	return nil, nil
}

// isCallable is false for a type, which converts, and for a collection of functions, whose item is called.
func isCallable(object types.Object) bool {
	switch object.(type) {
	case *types.TypeName:
		return false
	case *types.Var:
		_, isFunction := object.Type().Underlying().(*types.Signature)
		return isFunction
	}
	_, isFunction := object.(*types.Func)
	return isFunction
}

// standsFor maps `var f = g` to the function g.
var standsFor = map[place][]place{}

func noteAliases(file *ast.File, info *types.Info) {
	ast.Inspect(file, func(node ast.Node) bool {
		if spec, ok := node.(*ast.ValueSpec); ok && len(spec.Names) == len(spec.Values) {
			for i, value := range spec.Values {
				name, _ := lastName(value)
				if function, ok := info.Uses[name].(*types.Func); ok {
					alias, _ := locate(spec.Names[i].Pos())
					if at, inside := locate(function.Pos()); inside {
						standsFor[alias] = append(standsFor[alias], at)
					}
				}
			}
		}
		return true
	})
}

// aliased finds B for `type A = B`.
func aliased(alias types.Object) []place {
	if named, ok := types.Unalias(alias.Type()).(*types.Named); ok && named.Obj() != alias {
		if at, inside := locate(named.Obj().Pos()); inside {
			return []place{at}
		}
	}
	return nil
}

func isLocal(object types.Object) bool {
	variable, ok := object.(*types.Var)
	return ok && !variable.IsField() && variable.Parent() != variable.Pkg().Scope()
}
