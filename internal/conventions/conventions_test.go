// Package conventions has the tests that hold the whole source to the rules of CONTRIBUTING.md.
package conventions

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"
)

const module = "github.com/gpreg/gpreg/"

var root = os.DirFS("../..")

func read(t *testing.T, name string) string {
	text, err := fs.ReadFile(root, name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// eachFile visits the Go files of every build, without tests and generated code. Only their imports are parsed.
func eachFile(t *testing.T, visit func(name, text string, file *ast.File)) {
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if name != "." && entry.IsDir() && (entry.Name() == "testdata" || strings.HasPrefix(entry.Name(), ".")) {
			return fs.SkipDir
		}
		if !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return nil
		}
		text := read(t, name)
		file, err := parser.ParseFile(token.NewFileSet(), name, text, parser.ImportsOnly|parser.ParseComments)
		if err == nil && !ast.IsGenerated(file) {
			visit(name, text, file)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

// floors maps each folder in the first table of docs/architecture.md to its floor.
type floors map[string]int

func readFloors(t *testing.T) floors {
	all, quoted := floors{}, regexp.MustCompile("`([^`]+)`")
	for _, row := range regexp.MustCompile(`(?m)^\| (\d+) \|([^|]+)\|`).FindAllStringSubmatch(read(t, "docs/architecture.md"), -1) {
		for _, folder := range quoted.FindAllStringSubmatch(row[2], -1) {
			all[folder[1]], _ = strconv.Atoi(row[1])
		}
	}
	return all
}

// folderOf returns the nearest listed folder that holds a package, or ".".
func (f floors) folderOf(name string) string {
	for ; name != "."; name = path.Dir(name) {
		if _, isListed := f[name]; isListed {
			break
		}
	}
	return name
}

// allows reports whether one package may import another.
func (f floors) allows(importer, imported string) bool {
	from, to := f.folderOf(importer), f.folderOf(imported)
	return from != "." && to != "." && (from == to || f[to] < f[from])
}

func TestFloorsAllowOnlyImportsFromBelow(t *testing.T) {
	f := floors{"tree": 1, "datasets": 1, "gp": 2, "gp/bench": 3}
	for pair, want := range map[[2]string]bool{
		{"gp", "tree"}: true, {"gp", "gp/internal/loss"}: true, {"gp/bench", "gp/internal/loss"}: true,
		{"tree", "gp"}: false, {"tree", "datasets"}: false, {"gp/internal/loss", "gp/bench"}: false, {"gp", "unlisted"}: false,
	} {
		if f.allows(pair[0], pair[1]) != want {
			t.Errorf("%s importing %s: want %v", pair[0], pair[1], want)
		}
	}
}

func TestPackagesImportOnlyFromTheirOwnFolderAndTheFloorsBelow(t *testing.T) {
	f, unused := readFloors(t), readFloors(t)
	eachFile(t, func(name, _ string, file *ast.File) {
		folder := f.folderOf(path.Dir(name))
		if folder == "." {
			t.Errorf("%s has no floor; add its package to docs/architecture.md", name)
		}
		delete(unused, folder)
		for _, spec := range file.Imports {
			imported, isOurs := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), module)
			if isOurs && !f.allows(path.Dir(name), imported) {
				t.Errorf("%s imports %s, which docs/architecture.md does not put on a lower floor", name, imported)
			}
		}
	})
	for folder := range unused {
		t.Errorf("docs/architecture.md lists %s, which has no code", folder)
	}
}

func TestLinesAreShort(t *testing.T) {
	const mostColumns, tab = 130, "    "
	eachFile(t, func(name, text string, _ *ast.File) {
		for i, line := range strings.Split(text, "\n") {
			if columns := utf8.RuneCountInString(strings.ReplaceAll(line, "\t", tab)); columns > mostColumns {
				t.Errorf("%s:%d has %d columns; keep to about 120", name, i+1, columns)
			}
		}
	})
}

// The walks through the code are of use only while the files that they name exist.
func TestGuidesNameRealFiles(t *testing.T) {
	for _, guide := range []string{"docs/architecture.md", "CONTRIBUTING.md"} {
		for _, match := range regexp.MustCompile("`([\\w/]+/\\w+\\.(?:go|cuh?))`").FindAllStringSubmatch(read(t, guide), -1) {
			if _, err := fs.Stat(root, match[1]); err != nil {
				t.Errorf("%s names %s, which does not exist", guide, match[1])
			}
		}
	}
}
