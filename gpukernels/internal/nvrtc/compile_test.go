//go:build cuda && linux

package nvrtc

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func needCompiler(t *testing.T) {
	t.Helper()
	if _, err := Version(); err != nil {
		if os.Getenv("GPREG_REQUIRE_TOOLS") == "1" {
			t.Fatal(err)
		}
		t.Skip(err)
	}
}

func TestCompileUsesHeadersAndOptions(t *testing.T) {
	needCompiler(t)
	const source = `#include "answer.cuh"
extern "C" __global__ void NAME(int *out) { *out = answer; }`
	output, err := Compile("a.cu", source, map[string]string{"answer.cuh": "const int answer = 4242;"}, []string{"-DNAME=store"})
	if ptx := output.PTX; err != nil || !strings.Contains(ptx, ".entry store") || !strings.Contains(ptx, "4242") {
		t.Errorf("got error %v and PTX\n%s", err, ptx)
	}
}

func TestCompileErrorHoldsTheLog(t *testing.T) {
	needCompiler(t)
	_, err := Compile("a.cu", "\n__global__ void f() { undeclared(); }", nil, nil)
	if err == nil || !strings.Contains(err.Error(), "a.cu(2)") || !strings.Contains(err.Error(), "undeclared") {
		t.Errorf("got %v, want the place and the name", err)
	}
}

func TestMissingLibrarySaysWhatToInstall(t *testing.T) {
	err := loadFrom(filepath.Join(t.TempDir(), "absent.so"))
	for _, part := range []string{"absent.so", "cuda-nvrtc", fileVariable} {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got %v, want an error that says %q", err, part)
		}
	}
}
