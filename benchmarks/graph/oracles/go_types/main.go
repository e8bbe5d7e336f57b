// Prints what go/types says about the repository in its argument, as a Truth record.
package main

import (
	"encoding/json"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"
)

type record = map[string]any
type place = [2]any

var root = os.Args[1]

// locate tells whether a position is in the repository, and where.
func locate(at token.Pos) (place, bool) {
	position := fileSet.PositionFor(at, false)
	file, inside := strings.CutPrefix(position.Filename, root+"/")
	return place{file, position.Line}, inside
}

func named(name *ast.Ident) record {
	at, _ := locate(name.Pos())
	return record{"file": at[0], "line": at[1], "name": name.Name}
}

func main() {
	folders := load(root)
	files, allSites, allDefined := []any{}, []record{}, []record{}
	var packages []*types.Package
	var parsed []*ast.File
	info := &types.Info{Uses: map[*ast.Ident]types.Object{}}
	for _, path := range slices.Sorted(maps.Keys(folders)) {
		f := folders[path]
		own := slices.Concat(f.sources, f.tests)
		tested := check(path, own, folders, info)
		imported, _ := folders.Import(path)
		packages = append(packages, imported, tested, check(path+"_test", f.externalTests, withTests{folders, tested}, info))
		parsed = slices.Concat(parsed, own, f.externalTests)
	}
	for _, file := range parsed {
		noteAliases(file, info)
	}
	for _, file := range parsed {
		at, _ := locate(file.Pos())
		files = append(files, at[0])
		allSites = append(allSites, sites(file, info)...)
		allDefined = append(allDefined, defined(file)...)
	}
	json.NewEncoder(os.Stdout).Encode(record{
		"oracle":    "go/types " + strings.TrimPrefix(runtime.Version(), "go"),
		"files":     files,
		"sites":     allSites,
		"defined":   allDefined,
		"overrides": implementations(packages),
	})
}

func defined(file *ast.File) (found []record) {
	add := func(name *ast.Ident, kind string) {
		if name.Name != "_" {
			definition := named(name)
			definition["kind"] = kind
			found = append(found, definition)
		}
	}
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncDecl:
			add(node.Name, "function")
		case *ast.TypeSpec:
			add(node.Name, "type")
			if declared, ok := node.Type.(*ast.InterfaceType); ok {
				for _, method := range declared.Methods.List {
					for _, name := range method.Names {
						add(name, "function")
					}
				}
			}
		}
		return true
	})
	return found
}
