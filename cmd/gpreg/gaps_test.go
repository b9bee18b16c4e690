package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/gpreg/gpreg/formulas/model"
)

// gappyTable has 120 rows. z is missing in every third and in all of batch c, and other in every fourth.
func gappyTable() (text string, x, y []float64) {
	rng := rand.New(rand.NewPCG(1, 2))
	text = "x,z,w,batch,y,scaled,class,other\n"
	for row := range 120 {
		at, batch, noise := 1+4*rng.Float64(), row/50, rng.NormFloat64()
		x, y = append(x, at), append(y, 2.37*at+1.41+0.05*noise)
		side := rng.Float64()
		z, other := fmt.Sprint(side), fmt.Sprint(3*side)
		if row%3 == 0 || batch == 2 {
			z = ""
		}
		if row%4 == 0 {
			other = ""
		}
		class := map[bool]string{true: "high", false: "low"}[at+0.4*noise > 3]
		text += fmt.Sprintf("%v,%s,%d,%c,%v,%v,%s,%s\n", at, z, 1+row%2, 'a'+batch, y[row], float64(2+batch)*1.13*at+0.01*noise, class, other)
	}
	return text, x, y
}

func modelFrom(t *testing.T, table string, args ...string) *model.Model {
	t.Helper()
	var out, notes bytes.Buffer
	if code := execute(t.Context(), &streams{in: strings.NewReader(table), out: &out, err: &notes}, append(args, "-", "--format=json")); code != 0 {
		t.Fatalf("%v: %s", args, &notes)
	}
	var m model.Model
	if err := json.Unmarshal(out.Bytes(), &m); err != nil {
		t.Fatal(err)
	}
	return &m
}

const briefFit = "fit --seed=1 --threads=1 --generations=1 --max-size=5 --ops=+,* --features=x,z "

func TestResultRestsOnEveryRowWithItsVariables(t *testing.T) {
	table, _, _ := gappyTable()
	for flags, rows := range map[string][]int{
		"--target=y":                    {120},
		"--target=y --weights=w":        {120},
		"--target=y --sigma=w":          {120},
		"--target=y --loss=absolute":    {120},
		"--target=y --template=f(x,z)":  {120},
		"--target=y --guess=x+z":        {120},
		"--target=scaled --group=batch": {120},
		"--target=class":                {120},
		"--target=other":                {50},
		"--target=y,other":              {120, 50},
	} {
		t.Run(flags, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "model.json")
			fitted := modelFrom(t, table, append(strings.Fields(briefFit+flags), "-o", path)...)
			scored := modelFrom(t, table, "eval", path)
			for i, part := range fitted.Parts() {
				again := scored.Parts()[i]
				if part.Rows != rows[i] || again.Rows != rows[i] || math.Abs(float64(again.Best.RMSE-part.Best.RMSE)) > 1e-12 {
					t.Errorf("%s: fit has %d rows and rmse %v, and eval %d and %v; want %d rows",
						part.Best.Text, part.Rows, part.Best.RMSE, again.Rows, again.Best.RMSE, rows[i])
				}
				if isWarned := slices.ContainsFunc(part.Warnings, func(w model.Warning) bool { return w.Code == "rows_dropped" }); isWarned != (rows[i] < 120) {
					t.Errorf("got the warnings %v", part.Warnings)
				}
			}
			if values := fitted.Best.PerGroup; fitted.Group != "" && (len(values) != 3 || math.Abs(values[2].Value-4*1.13) > 0.01) {
				t.Errorf("the batch that the search lacked has no constant of 4.52 in %v", values)
			}
		})
	}
}

func TestConstantsAreFittedToTheRowsThatTheSearchLacked(t *testing.T) {
	table, x, y := gappyTable()
	m := modelFrom(t, table, strings.Fields(briefFit+"--target=y --loss=squared")...)
	offset, slope := stat.LinearRegression(x, y, nil, false)
	least := math.Sqrt((1 - stat.RSquared(x, y, nil, offset, slope)) * stat.PopVariance(y, nil))
	if math.Abs(float64(m.Best.RMSE)/least-1) > 2e-3 {
		t.Errorf("%s has rmse %v, and least squares on all rows has %v", m.Best.Text, m.Best.RMSE, least)
	}
	if mean := m.Front[0]; math.Abs(float64(mean.RMSE)-stat.PopStdDev(y, nil)) > 1e-9 {
		t.Errorf("the front is not on the same rows: %s has rmse %v", mean.Text, mean.RMSE)
	}
}

func TestHeldOutRowsNeedOnlyTheVariablesInUse(t *testing.T) {
	table, _, _ := gappyTable()
	path := filepath.Join(t.TempDir(), "test.csv")
	if err := os.WriteFile(path, []byte("x,z,y\n1,,3.8\n2,,6.1\n,1,7\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	for flag, want := range map[string][2]int{"--holdout=0.25": {90, 30}, "--test=" + path: {120, 2}} {
		m := modelFrom(t, table, append(strings.Fields(briefFit+"--target=y"), flag)...)
		if got := [2]int{m.Rows, m.Best.Test.Rows}; got != want || m.Best.Test.RMSE > 0.1 {
			t.Errorf("%s: fitted and tested on %v rows with rmse %v, want %v", flag, got, m.Best.Test.RMSE, want)
		}
	}
}

func TestRootsOfProductsAreFittedToMoreRows(t *testing.T) {
	rng, table := rand.New(rand.NewPCG(3, 4)), "a,b,spare,y\n"
	for row := range 90 {
		a, b := 1+rng.Float64(), 1+rng.Float64()
		table += fmt.Sprintf("%v,%v,%s,%v\n", a, b, []string{"", "1", "2"}[row%3], 3*math.Sqrt(a/b))
	}
	if m := modelFrom(t, table, "fit", "--seed=1", "--generations=2"); m.Rows != 90 || m.Best.Text != "3*sqrt(a/b)" {
		t.Errorf("got %s on %d rows", m.Best.Text, m.Rows)
	}
}
