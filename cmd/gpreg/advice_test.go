package main

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	gobuild "go/build"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/spf13/cobra"

	"github.com/gpreg/gpreg/internal/need"
)

// This file checks in two ways that a message names only flags that its command takes: in the source, and as tests run.

var commandOrFlag = regexp.MustCompile(`\bgpreg ([a-z]+)|(?:^|[^\w-])--([a-z][a-z0-9-]*)|[;\n]`)

// foreignFlags returns those of a message that cmd lacks. After "gpreg eval", the flags of a clause must be eval's.
func foreignFlags(cmd *cobra.Command, message string) (foreign []string) {
	owner := cmd
	message = strings.ReplaceAll(message, "docker run --", "")
	for _, match := range commandOrFlag.FindAllStringSubmatch(message, -1) {
		switch name, flag := match[1], match[2]; {
		case flag == "" && name == "":
			owner = cmd
		case flag == "":
			if named, _, err := cmd.Root().Find([]string{name}); err == nil {
				owner = named
			}
		case flag != "help" && owner.Flags().Lookup(flag) == nil:
			foreign = append(foreign, flag)
		}
	}
	return foreign
}

func TestForeignFlagsAreFound(t *testing.T) {
	fit, _, _ := newRootCommand(&streams{}).Find([]string{"fit"})
	got := foreignFlags(fit, "raise --time, or --pick one; try gpreg eval --refit --islands 2; or add --refit")
	if want := []string{"pick", "islands", "refit"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// watchedFile keeps a copy of what is written.
type watchedFile struct {
	*os.File
	mutex   sync.Mutex
	written strings.Builder
}

func (w *watchedFile) Write(p []byte) (int, error) {
	w.mutex.Lock()
	w.written.Write(p)
	w.mutex.Unlock()
	return w.File.Write(p)
}

// watchedMain is the gpreg of every test that starts a process. It fails if a message names a foreign flag.
func watchedMain() {
	streams, notes := systemStreams(), &watchedFile{File: os.Stderr}
	streams.err = notes
	code := execute(interruptContext(), streams, os.Args[1:])
	notes.mutex.Lock()
	// A worker and its clients repeat each other's messages, and any command may quote its own arguments.
	root, line := newRootCommand(streams), strings.Join(os.Args, " ")
	if cmd, _, err := root.Find(os.Args[1:]); err == nil && cmd.Name() != "worker" {
		worker, _, _ := root.Find([]string{"worker"})
		for _, flag := range foreignFlags(cmd, notes.written.String()) {
			if isRelayed := strings.Contains(line, "--cluster") && worker.Flags().Lookup(flag) != nil; !isRelayed && !strings.Contains(line, "--"+flag) {
				fmt.Fprintf(os.Stderr, "A message names --%s, which gpreg %s does not take.\n", flag, cmd.Name())
				code = 99
			}
		}
	}
	os.Exit(code)
}

type exemption struct{ commands, part, why string }

// exempt lists the strings that some commands reach and do not print as advice, by a part of their text or of their path.
var exempt = []exemption{
	{"ga es", "ga/internal/cfile/build.go", "the flags are a compiler's"},
	{"ga es", "/datasets/", "the remedy is replaced for the table of a C file"},
	{"ga", "leave out --strategy", "it follows that flag"},
	{"fit ga", "report/search.go", "only the settings of es name a strategy"},
	{"es", "leave out --no-local-search", "it follows that flag"},
	{"es", "--mutation", "a strategy's own mutation is valid"},
	{"es", "--block-size", "the problems of bits are refused"},
	{"fit eval", "report/mathml.go", "the names are those of properties in CSS"},
	{"fit eval", "interval.go", "a plot leaves out a band that the model cannot give"},
	{"fit", "gp/uncertainty.go", "fit drops the warnings of Assess"},
	{"eval", "would not be known in advance", "only a search has that doubt"},
	{"eval", "features, and the limit is", "only a formula's own variables are loaded"},
	{"eval", "The paths cross", "only a search chooses the order"},
	{"eval", "in --features", "it follows that flag"},
	{"eval inspect", "--split", "it follows that flag"},
	{"export", "--where", "it names the model's own condition"},
	{"predict export ga es data", "internal/grammar/template.go", "a saved template has been parsed before"},
	{"bench", "internal/synth/", "the laws are checked in their own words"},
}

func TestEveryMessageNamesFlagsOfItsCommand(t *testing.T) {
	need.Time(t)
	source := loadDeclarations(t)
	for _, cmd := range newRootCommand(&streams{}).Commands() {
		if cmd.Hidden { // No user types it, so none could add a flag to it.
			continue
		}
		constructor := strings.ToLower(modulePath + "/cmd/gpreg.new" + cmd.Name() + "Command")
		texts := source.reachedFrom(constructor)
		if len(texts) == 0 && cmd.Name() != "help" && cmd.Name() != "completion" {
			t.Errorf("there is no function %s", constructor)
		}
		for _, text := range texts {
			// The library's messages are for the client of a worker, and a benchmark's settings are valid.
			if (cmd.Name() == "worker" || cmd.Name() == "bench") && !strings.Contains(text.place, "cmd/gpreg/") {
				continue
			}
			if text.value == cmd.Long || text.value == cmd.Example {
				continue
			}
			// A message that opens with a flag is about its value, so a command without the flag never prints it.
			foreign := foreignFlags(cmd, text.value)
			if foreign == nil || strings.HasPrefix(text.value, "--"+foreign[0]) {
				continue
			}
			if !slices.ContainsFunc(exempt, func(e exemption) bool {
				return strings.Contains(text.place+text.value, e.part) && slices.Contains(strings.Fields(e.commands), cmd.Name())
			}) {
				t.Errorf("%s: gpreg %s has no --%s: %q", text.place, cmd.Name(), foreign[0], text.value)
			}
		}
	}
}

const modulePath = "github.com/gpreg/gpreg"

// declarations are the module's functions and package-level values, by their full names.
type declarations map[string]*declaration

type declaration struct {
	uses  []string
	texts []sourceText
}

type sourceText struct{ place, value string }

// sourceImporter type-checks the module's own packages alone, which needs no build. Others stay unknown to it.
type sourceImporter struct {
	files    *token.FileSet
	packages map[string]*types.Package
	found    declarations
}

func (s *sourceImporter) Import(path string) (*types.Package, error) {
	dir, isOurs := strings.CutPrefix(path, modulePath)
	if !isOurs {
		return nil, errors.ErrUnsupported
	} else if known := s.packages[path]; known != nil {
		return known, nil
	}
	listed, err := gobuild.ImportDir("../.."+dir, 0)
	if err != nil {
		return nil, err
	}
	var files []*ast.File
	for _, name := range append(listed.GoFiles, listed.CgoFiles...) {
		file, err := parser.ParseFile(s.files, "../.."+dir+"/"+name, nil, 0)
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	info := &types.Info{Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}}
	s.packages[path], _ = (&types.Config{Importer: s, Error: func(error) {}}).Check(path, s.files, files, info)
	for _, file := range files {
		ast.Inspect(file, func(node ast.Node) bool {
			switch node := node.(type) {
			case *ast.FuncDecl:
				s.add(info, node, node.Name)
			case *ast.ValueSpec:
				s.add(info, node, node.Names...)
			default:
				return true
			}
			return false
		})
	}
	return s.packages[path], nil
}

func loadDeclarations(t *testing.T) declarations {
	importer := &sourceImporter{token.NewFileSet(), map[string]*types.Package{}, declarations{}}
	if _, err := importer.Import(modulePath + "/cmd/gpreg"); err != nil {
		t.Fatal(err)
	}
	return importer.found
}

// fullName is empty for a field or a local value.
func fullName(object types.Object) string {
	if function, ok := object.(*types.Func); ok {
		return function.Origin().FullName()
	} else if object == nil || object.Pkg() == nil || object.Parent() != object.Pkg().Scope() {
		return ""
	}
	return object.Pkg().Path() + "." + object.Name()
}

func (s *sourceImporter) add(info *types.Info, body ast.Node, names ...*ast.Ident) {
	d := &declaration{}
	for node := range ast.Preorder(body) {
		if name, ok := node.(*ast.Ident); ok && fullName(info.Uses[name]) != "" {
			d.uses = append(d.uses, fullName(info.Uses[name]))
			if method, ok := info.Uses[name].(*types.Func); ok && isAbstract(method) {
				d.uses = append(d.uses, anyReceiver(method))
			}
		} else if literal, ok := node.(*ast.BasicLit); ok && literal.Kind == token.STRING {
			value, _ := strconv.Unquote(literal.Value)
			d.texts = append(d.texts, sourceText{s.files.Position(literal.Pos()).String(), value})
		}
	}
	for _, name := range names {
		s.found[fullName(info.Defs[name])] = d
		if method, ok := info.Defs[name].(*types.Func); ok && method.Signature().Recv() != nil {
			all := cmp.Or(s.found[anyReceiver(method)], &declaration{})
			all.uses, s.found[anyReceiver(method)] = append(all.uses, fullName(method)), all
		}
	}
}

func isAbstract(function *types.Func) bool {
	receiver := function.Signature().Recv()
	return function.Pkg() != nil && receiver != nil && types.IsInterface(receiver.Type())
}

// anyReceiver names the set of all methods that have the given method's name and package.
func anyReceiver(method *types.Func) string { return method.Pkg().Path() + ".*." + method.Name() }

// reachedFrom returns the strings of a function, whose name is in lower case, and of all that it refers to in turn.
// A call through an interface reaches every method of that name in the interface's package.
func (all declarations) reachedFrom(function string) (texts []sourceText) {
	var queue []string
	for name := range all {
		if strings.ToLower(name) == function {
			queue = append(queue, name)
		}
	}
	for seen := map[*declaration]bool{nil: true}; len(queue) > 0; queue = queue[1:] {
		if d := all[queue[0]]; !seen[d] {
			seen[d], texts, queue = true, append(texts, d.texts...), append(queue, d.uses...)
		}
	}
	return texts
}
