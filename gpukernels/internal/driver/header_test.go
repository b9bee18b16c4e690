//go:build cuda && linux

package driver

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var (
	comment      = regexp.MustCompile(`//.*`)
	constantName = regexp.MustCompile(`(\w+) = `)
	typeName     = regexp.MustCompile(`(?m)^(?:} |typedef [^{\n]*?)((?:CU|cu)\w+)(?:\)\(.*\))?;$`)
	structure    = regexp.MustCompile(`typedef struct \{([^}]*)\} (\w+);`)
	fieldName    = regexp.MustCompile(`(\w+)(?:\[\d+\])?[,;]`)
	functionRow  = regexp.MustCompile(`CUDA_(?:FUNCTION|NULLARY)\((\w+), "\w*"(?:, ([^)]*))?\)`)
	probeValue   = regexp.MustCompile(`(?m)^probe\d+:\s+(.*)$`)
)

func TestHeaderMatchesToolkit(t *testing.T) {
	toolkit := os.Getenv("GPREG_CUDA_INCLUDE")
	if _, err := os.Stat(filepath.Join(toolkit, "cuda.h")); toolkit == "" || err != nil {
		skipUnless(t, "GPREG_REQUIRE_TOOLS", "GPREG_CUDA_INCLUDE does not name the folder of CUDA 12.0's cuda.h")
	}
	probes := headerProbes(t)
	ours, theirs := evaluate(t, probes, "include"), evaluate(t, probes, toolkit)
	for i, probe := range probes {
		if ours[i] != theirs[i] {
			t.Errorf("%s is %s in our header but %s in the toolkit's", probe, ours[i], theirs[i])
		}
	}
}

// headerProbes returns a C expression for each fact that our header states.
func headerProbes(t *testing.T) []string {
	var probes []string
	add := func(format string, args ...any) { probes = append(probes, fmt.Sprintf(format, args...)) }
	addFunction := func(name, parameters string) {
		add("&%s", name) // the assembler sees the symbol, with its suffix
		add("__builtin_types_compatible_p(__typeof__(%s), CUresult(%s))", name, parameters)
	}

	declarations := readHeader(t, "cuda_constants.h") + readHeader(t, "cuda.h")
	for _, constant := range findAll(t, constantName, declarations, strings.Count(declarations, "=")) {
		add("%s", constant[1])
	}
	for _, name := range findAll(t, typeName, declarations, strings.Count(declarations, "typedef")) {
		add("sizeof(%s)", name[1])
		add("_Alignof(%s)", name[1])
	}
	for _, s := range findAll(t, structure, declarations, strings.Count(declarations, "struct {")) {
		for _, field := range fieldName.FindAllStringSubmatch(s[1], -1) {
			add("offsetof(%s, %s)", s[2], field[1])
			add("sizeof(((%s *)0)->%s)", s[2], field[1])
		}
	}
	functions := readHeader(t, "cuda_functions.h")
	for _, row := range findAll(t, functionRow, functions, strings.Count(functions, "(")) {
		if row[2] == "" {
			row[2] = "void"
		}
		addFunction(row[1], row[2])
	}
	addFunction("cuInit", "unsigned")
	return probes
}

func readHeader(t *testing.T, name string) string {
	text, err := os.ReadFile(filepath.Join("include", name))
	if err != nil {
		t.Fatal(err)
	}
	return comment.ReplaceAllString(string(text), "")
}

// findAll insists on a count, so that nothing escapes the comparison by being written differently.
func findAll(t *testing.T, pattern *regexp.Regexp, text string, count int) [][]string {
	t.Helper()
	matches := pattern.FindAllStringSubmatch(text, -1)
	if len(matches) != count {
		t.Fatalf("%s matches %d times, want %d", pattern, len(matches), count)
	}
	return matches
}

// evaluate compiles the probes against the cuda.h in a folder, and reads their values from the
// assembly, which needs no driver to link with.
func evaluate(t *testing.T, probes []string, folder string) []string {
	var program, messages strings.Builder
	program.WriteString("#include <stddef.h>\n#include <cuda.h>\n")
	for i, probe := range probes {
		fmt.Fprintf(&program, "long probe%d = (long)(%s);\n", i, probe)
	}
	compiler := exec.Command("gcc", "-w", "-I", folder, "-S", "-o", "-", "-x", "c", "-")
	compiler.Stdin, compiler.Stderr = strings.NewReader(program.String()), &messages
	assembly, err := compiler.Output()
	if err != nil {
		t.Fatalf("compiling against %s: %v\n%s", folder, err, &messages)
	}
	var values []string
	for _, match := range findAll(t, probeValue, string(assembly), len(probes)) {
		values = append(values, match[1])
	}
	return values
}
