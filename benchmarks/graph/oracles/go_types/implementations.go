package main

import "go/types"

// implementations pairs each method with those of the interfaces that its type satisfies.
func implementations(packages []*types.Package) [][2]place {
	declared := declaredTypes(packages)
	pairs, seen := [][2]place{}, map[[2]place]bool{}
	for _, abstract := range declared {
		wanted, ok := abstract.Underlying().(*types.Interface)
		if !ok {
			continue
		}
		for _, candidate := range declared {
			if !types.IsInterface(candidate) {
				candidate = types.NewPointer(candidate)
			}
			if !types.Implements(candidate, wanted) {
				continue
			}
			for i := range wanted.NumMethods() {
				method := wanted.Method(i)
				own, _, _ := types.LookupFieldOrMethod(candidate, true, method.Pkg(), method.Name())
				if own == nil { // A type that embeds an unknown one is taken to implement anything.
					continue
				}
				from, ownInside := locate(own.Pos())
				to, inside := locate(method.Pos())
				if pair := [2]place{from, to}; ownInside && inside && from != to && !seen[pair] {
					seen[pair] = true
					pairs = append(pairs, pair)
				}
			}
		}
	}
	return pairs
}

func declaredTypes(packages []*types.Package) (found []types.Type) {
	var visit func(*types.Scope)
	visit = func(scope *types.Scope) {
		for _, name := range scope.Names() {
			if declared, ok := scope.Lookup(name).(*types.TypeName); ok {
				if named, ok := declared.Type().(*types.Named); ok {
					found = append(found, named)
				}
			}
		}
		for i := range scope.NumChildren() {
			visit(scope.Child(i))
		}
	}
	for _, checked := range packages {
		visit(checked.Scope())
	}
	return found
}
