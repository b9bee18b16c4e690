package main

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Intervals from many short tables must hold their share of new measurements, even beyond the tables' range.
func TestIntervalsHoldTheirShare(t *testing.T) {
	const tables, rows, share = 300, 6, 0.8
	random, saved := rand.New(rand.NewPCG(1, 1)), filepath.Join(t.TempDir(), "model.json")
	measure := func(x float64) string { return fmt.Sprint(x, ",", 2*math.Exp(-0.3*x)+0.02*random.NormFloat64(), "\n") }
	gpreg := func(input string, args ...string) string {
		var out, notes bytes.Buffer
		if code := execute(t.Context(), &streams{in: strings.NewReader("x,y\n" + input), out: &out, err: &notes}, args); code != 0 {
			t.Fatalf("%v: %s", args, &notes)
		}
		return out.String()
	}
	inside := 0
	for range tables {
		table := ""
		for i := range rows {
			table += measure(float64(i) / 5)
		}
		result := gpreg(table, "eval", "a*exp(-k*x)", "-", "--refit", "--constant=a=1", "--constant=k=1", "--format=json")
		if err := os.WriteFile(saved, []byte(result), 0o666); err != nil {
			t.Fatal(err)
		}
		var y, prediction, lower, upper float64
		line := gpreg(measure(3), "predict", saved, "-", "--keep=y", "--no-header", fmt.Sprint("--interval=", share))
		if _, err := fmt.Sscanf(line, "%g,%g,%g,%g", &y, &prediction, &lower, &upper); err != nil {
			t.Fatal(line, err)
		}
		if lower <= y && y <= upper {
			inside++
		}
	}
	if got := float64(inside) / tables; math.Abs(got-share) > 3*math.Sqrt(share*(1-share)/tables) {
		t.Errorf("%v of the measurements were inside", got)
	}
}
