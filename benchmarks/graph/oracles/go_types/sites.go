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
				site["targets"] = []place{at}
			}
		}
		found = append(found, site)
	}
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.CallExpr:
			name, _ := lastName(node.Fun)
			_, converts := info.Uses[name].(*types.TypeName)
			add(node.Fun, !converts)
		case *ast.CompositeLit:
			add(node.Type, true)
		case *ast.Ident:
			if _, isFunction := info.Uses[node].(*types.Func); isFunction {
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

func isLocal(object types.Object) bool {
	variable, ok := object.(*types.Var)
	return ok && !variable.IsField() && variable.Parent() != variable.Pkg().Scope()
}
