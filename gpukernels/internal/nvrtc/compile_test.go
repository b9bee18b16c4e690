//go:build cuda && linux

package nvrtc

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/gpreg/gpreg/internal/need"
)

func needCompiler(t *testing.T) {
	t.Helper()
	_, err := Version()
	need.Tool(t, err)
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
