package problems_test

import (
	"fmt"
	"testing"

	"github.com/gpreg/gpreg/ga"
	"github.com/gpreg/gpreg/ga/problems"
	"github.com/gpreg/gpreg/internal/need"
)

func TestCFilesOfEachKindAreSolved(t *testing.T) {
	need.Program(t, "cc")
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	sum := func(term string) string {
		return "real fitness(const gene *x) { real sum = 0; for (int i = 0; i < SIZE; i++) sum += " + term + "; return sum; }"
	}
	for _, c := range []struct{ text, math, want string }{
		{"BITS(ROWS); MAXIMIZE;" + sum("bit(x, i) * DATA(i, 0)"), "", "12 10101 [] []"},
		{"PERMUTATION(ROWS);" + sum("i * DATA(x[i], 0)"), "", "-9  [2 4 0 1 3] []"},
		// The nearest float32 to 0.1 is above it.
		{"REALS(1, 0, 0.1); MAXIMIZE;" + sum("x[i]"), "fast", "0.09999999403953552  [] [0.09999999403953552]"},
	} {
		instance, err := problems.Compile(t.Context(), problems.CFile{Text: c.text, Input: []byte("worth\n3\n-1\n5\n-4\n4\n")})
		if err != nil {
			t.Fatal(err)
		}
		result, err := ga.Optimize(t.Context(), instance.Problem, ga.Options{Seed: 1, Device: "cpu", Math: c.math, Limits: ga.Limits{Generations: 30}})
		if err != nil {
			t.Fatal(err)
		}
		if s := result.BestRun.Best; fmt.Sprintf("%v %s %v %v", s.Fitness, s.Bits, s.Tour, s.Values) != c.want {
			t.Errorf("got %+v, want %s", s, c.want)
		}
	}
}
