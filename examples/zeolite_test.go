package examples_test

import (
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/gpreg/gpreg/ga"
	"github.com/gpreg/gpreg/ga/problems"
	"github.com/gpreg/gpreg/internal/need"
)

// This test is not beside its C file, which Go would take for part of the package.
func TestEveryAtomOfTheZeoliteHasFourNeighbours(t *testing.T) {
	need.Program(t, "cc")
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	text, err := os.ReadFile("zeolite/zeolite.c")
	if err != nil {
		t.Fatal(err)
	}
	instance, err := problems.Compile(t.Context(), problems.CFile{Name: "zeolite.c", Text: string(text), Size: 9})
	if err != nil {
		t.Fatal(err)
	}
	result, err := ga.Optimize(t.Context(), instance.Problem, ga.Options{
		Engine: "islands", Target: new(0.0), Seed: 1, Device: "cpu", Limits: ga.Limits{Generations: 2000},
	})
	if err != nil {
		t.Fatal(err)
	}

	var rows [][3]float64
	for line := range strings.Lines(result.BestRun.Best.Text) {
		var row [3]float64
		if _, err := fmt.Sscan(line, new(string), &row[0], &row[1], &row[2]); err != nil {
			t.Fatal(err)
		}
		rows = append(rows, row)
	}
	if len(rows) != 1+24 || result.BestRun.Stopped != "solved" {
		t.Fatalf("stopped by %s with\n%s", result.BestRun.Stopped, result.BestRun.Best.Text)
	}
	// The check knows no symmetry: it looks at every printed atom in 27 cells.
	cell, atoms := rows[0], rows[1:]
	for _, atom := range atoms {
		near, bonded := 0, 0
		for _, other := range atoms {
			for image := range 27 {
				squared := 0.0
				for axis, shift := range [3]int{image%3 - 1, image/3%3 - 1, image/9 - 1} {
					squared += math.Pow(other[axis]+float64(shift)*cell[axis]-atom[axis], 2)
				}
				const rounding = 1e-5
				if distance := math.Sqrt(squared); distance < 2.9-rounding {
					near++
				} else if distance < 3.3+rounding {
					bonded++
				}
			}
		}
		if near != 1 || bonded != 4 {
			t.Errorf("the atom at %v has %d neighbours, and %d too close", atom, bonded, near-1)
		}
	}
}
