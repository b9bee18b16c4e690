//go:build cuda && linux

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/gpreg/gpreg/internal/need"
)

func TestGenerate(t *testing.T) {
	need.Tool(t, checkCompiler())
	dir := t.TempDir()
	err := os.CopyFS(dir, fstest.MapFS{
		"sum.cu":    {Data: []byte("#include \"a.cuh\"\n#include \"b.cuh\"\n__global__ void sum(int *out) { *out = A + B + C; }")},
		"a.cuh":     {Data: []byte("#define A 4000")},
		"stale.ptx": {},
	})
	if err != nil {
		t.Fatal(err)
	}
	generated := map[string]string{"b.cuh": "#define B 200"}
	if err := generate([]module{{"sum", "sum.cu", []string{"-DC=42"}}}, generated, dir, dir); err != nil {
		t.Fatal(err)
	}
	if err := generate([]module{{"broken", "sum.cu", nil}}, generated, dir, dir); err == nil {
		t.Error("a source with an undefined name compiled")
	}

	outputs, _ := filepath.Glob(filepath.Join(dir, "*.ptx"))
	if len(outputs) != 1 || filepath.Base(outputs[0]) != "sum.ptx" {
		t.Fatalf("got outputs %q, want only sum.ptx", outputs)
	}
	ptx, err := os.ReadFile(outputs[0])
	if text := string(ptx); err != nil || !strings.HasPrefix(text, banner) || !strings.Contains(text, "4242") {
		t.Errorf("got error %v and PTX\n%s", err, ptx)
	}
}
