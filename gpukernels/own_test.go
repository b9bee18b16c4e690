//go:build cuda && linux

package gpukernels_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gpreg/gpreg/ga/problems"
	"github.com/gpreg/gpreg/gpukernels"
	"github.com/gpreg/gpreg/gpukernels/internal/nvrtc"
	"github.com/gpreg/gpreg/internal/genetic"
	"github.com/gpreg/gpreg/internal/need"
	"github.com/gpreg/gpreg/internal/run"
)

const (
	knownCard  = 90
	futureCard = 990
)

// openFile gives the test a cache of its own.
func openFile(t *testing.T, file problems.CFile, math run.Math) *genetic.Problem {
	t.Helper()
	_, noNVRTC := nvrtc.Version()
	need.Tool(t, noNVRTC)
	need.Program(t, "cc")
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	instance, err := problems.Compile(t.Context(), file)
	if err != nil {
		t.Fatal(err)
	}
	problem, err := genetic.Open(instance.Problem, math)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = problem.Close(context.Background()) })
	return problem
}

func TestStarterCompilesToACubinOnce(t *testing.T) {
	everyHook := strings.Replace(problems.Starter(), "\n#if 0", "\n#if 1", 1)
	problem := openFile(t, problems.CFile{Text: everyHook}, run.Fast)
	if problem.Own.Cross == nil {
		t.Fatal("the starter's hooks are still hidden")
	}
	image, err := gpukernels.CompileOwn(problem, &genetic.Plan{}, knownCard)
	if err != nil || !strings.HasPrefix(image, "\x7fELF") {
		t.Fatalf("got %.20q, %v", image, err)
	}
	cached, _ := filepath.Glob(filepath.Join(os.Getenv("XDG_CACHE_HOME"), "gpreg", "card", "*"))
	if len(cached) != 1 || os.WriteFile(cached[0], []byte("kept"), 0o600) != nil {
		t.Fatalf("the cache has %q", cached)
	}
	if image, err := gpukernels.CompileOwn(problem, &genetic.Plan{}, knownCard); image != "kept" {
		t.Errorf("the second time gave %.20q, %v", image, err)
	}
	if image, err := gpukernels.CompileOwn(problem, &genetic.Plan{Crossover: genetic.Differential}, futureCard); !strings.Contains(image, ".entry evolve") {
		t.Errorf("a card that NVRTC does not know got %.20q, %v", image, err)
	}
}

func TestAnnealingCompiles(t *testing.T) {
	file := problems.CFile{Text: "PERMUTATION(9);\nreal fitness(const gene *x) { return x[0]; }"}
	for _, math := range []run.Math{run.Fast, run.Double} {
		image, err := gpukernels.CompileOwn(openFile(t, file, math), &genetic.Plan{Selection: genetic.Metropolis}, knownCard)
		if err != nil || !strings.HasPrefix(image, "\x7fELF") {
			t.Errorf("got %.20q, %v", image, err)
		}
	}
}

func TestZeoliteCompiles(t *testing.T) {
	const name = "../examples/zeolite/zeolite.c"
	text, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := gpukernels.CompileOwn(openFile(t, problems.CFile{Name: name, Text: string(text)}, run.Double), &genetic.Plan{}, knownCard); err != nil {
		t.Error(err)
	}
}

func TestOrdinaryCCompiles(t *testing.T) {
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "sizes.h"), []byte("#define N 6\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	const text = `#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include "sizes.h"
#define INLINE static inline
#define REAL real
#define min(a, b) ((a) < (b) ? (a) : (b))
#define job 3
#define counter 4
REALS(N, -1, 1);
typedef struct { REAL low, high; } Score;
enum { Never, Uniform };
static const int none = 0, Plan[] = {2, 1, 0};
const double weights[N] = {1, 2, 3};
INLINE REAL square(REAL x) { return x * x; }
real clamp(real x) { return fmax(0, fmin(x, 1.0)); }
real fitness(const gene *x) {
    real copy[N];
    memcpy(copy, x, sizeof copy);
    assert(x != NULL);
    if (x[0] > 0.99) printf("%g\n", x[0]), fputs("near the edge", stderr);
    Score s = {pow(copy[0], 3) + pow(2, job) + pow(x[1], 0.5), sqrt(2) + sin(counter) + cosf(x[2]) + abs(none)};
    return min(s.low, s.high) + square(clamp(x[Plan[x[0] > 0]])) * weights[(int)floor(x[3] + 1)] + isnan(x[4]) + lround(x[5]);
}
void print(const gene *x) { char text[9]; snprintf(text, 9, "%g", x[1]), puts(text), fprintf(stdout, "%g", x[0]), putchar('\n'); }
`
	problem := openFile(t, problems.CFile{Name: filepath.Join(folder, "my.c"), Text: text}, run.Fast)
	if ptx, err := gpukernels.CompileOwn(problem, &genetic.Plan{}, futureCard); err != nil || strings.Contains(ptx, "vprintf") {
		t.Errorf("it prints, or does not compile: %v", err)
	}
	if cached, _ := filepath.Glob(filepath.Join(os.Getenv("XDG_CACHE_HOME"), "gpreg", "card", "*")); len(cached) > 0 {
		t.Error("a file was cached whose header may change")
	}
}

func TestWhatOnlyTheCPUCanRunIsRefused(t *testing.T) {
	for want, body := range map[string]string{
		"my.c(3)":         "int class = x[0];\nreturn class;",
		"static variable": "static real sorted[SIZE];\nsorted[x[0] > 0] = x[1];\nreturn sorted[x[2] > 0];",
	} {
		problem := openFile(t, problems.CFile{Name: "my.c", Text: "REALS(3, -1, 1);\nreal fitness(const gene *x) {\n" + body + "\n}"}, run.Double)
		if _, err := gpukernels.CompileOwn(problem, &genetic.Plan{}, futureCard); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "--device cpu") {
			t.Errorf("got %v, want %q and a remedy", err, want)
		}
	}
}
