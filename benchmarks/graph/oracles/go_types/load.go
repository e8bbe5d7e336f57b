package main

import (
	"errors"
	"go/ast"
	"go/build"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
)

var (
	fileSet    = token.NewFileSet()
	standard   = importer.ForCompiler(fileSet, "source", nil)
	moduleLine = regexp.MustCompile(`(?m)^module\s+"?([^\s"]+)`)
)

// A folder holds the files that this platform builds.
type folder struct {
	path                          string
	sources, tests, externalTests []*ast.File
	imported                      *types.Package
}

// A repository maps import paths to folders, and is the importer of its own packages.
type repository map[string]*folder

func load(root string) repository {
	folders := repository{}
	paths := map[string]string{filepath.Dir(root): "repository"}
	filepath.WalkDir(root, func(dir string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		paths[dir] = path.Join(paths[filepath.Dir(dir)], entry.Name())
		manifest, _ := os.ReadFile(filepath.Join(dir, "go.mod"))
		if match := moduleLine.FindSubmatch(manifest); match != nil {
			paths[dir] = string(match[1])
		}
		if found, err := build.ImportDir(dir, 0); err == nil {
			folders[paths[dir]] = &folder{
				path:          paths[dir],
				sources:       parse(dir, found.GoFiles),
				tests:         parse(dir, found.TestGoFiles),
				externalTests: parse(dir, found.XTestGoFiles),
			}
		}
		return nil
	})
	return folders
}

func parse(dir string, names []string) (files []*ast.File) {
	for _, name := range names {
		if file, err := parser.ParseFile(fileSet, filepath.Join(dir, name), nil, 0); err == nil {
			files = append(files, file)
		}
	}
	return files
}

func (r repository) Import(path string) (*types.Package, error) {
	if f, ok := r[path]; ok {
		if f.imported == nil {
			f.imported = check(path, f.sources, r, nil)
		}
		return f.imported, nil
	}
	if host, _, _ := strings.Cut(path, "/"); strings.Contains(host, ".") {
		return nil, errors.New("third-party")
	}
	return standard.Import(path)
}

// External tests see their package with what its own test files add.
type withTests struct {
	repository
	tested *types.Package
}

func (w withTests) Import(path string) (*types.Package, error) {
	if path == w.tested.Path() {
		return w.tested, nil
	}
	return w.repository.Import(path)
}

// check goes on past errors, which missing imports cause.
func check(path string, files []*ast.File, from types.Importer, info *types.Info) *types.Package {
	config := types.Config{Importer: from, Error: func(error) {}}
	checked, _ := config.Check(path, fileSet, files, info)
	return checked
}
