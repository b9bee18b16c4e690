//go:build cuda && linux

package ga_test

import (
	"math"
	"strings"
	"testing"

	"github.com/gpreg/gpreg/ga"
	"github.com/gpreg/gpreg/ga/problems"
)

func waves(name string, height, width int) problems.Table {
	rows := make([][]float64, height)
	for i := range height * width {
		rows[i/width] = append(rows[i/width], math.Sin(float64(i*i)))
	}
	return problems.Matrix(name, rows)
}

func TestCardScoresMatricesAndNamedResults(t *testing.T) {
	d := problems.Definition{Tables: []problems.Table{waves("A", 40, 40), waves("tall", 300, 4)}, Let: []string{"z = A @ (x - 1)", "s = sum(z)"}}
	for _, text := range []string{
		"x @ A @ x", "sum(z[::-2]*z[1::2]) + s; max(z[3:])", "sum((tall @ x[:4] - 1)^2)/300", "sum(A[0][k]*x[:3]) + A[1][k[0] - 1]",
		"[x[0], s, 2] @ z[:3]", "sum(u^2/(1 + u^2))",
	} {
		d.Guess = []string{"u=2"}
		matchScores(t, text, cardFormula(t, text, "x[40]=-1:1 k[3]=1:9:int u[5]", d))
	}
}

func TestCardRefusesWhatOnlyTheHostCanIndex(t *testing.T) {
	d := problems.Definition{Tables: []problems.Table{waves("A", 5, 5)}}
	for text, variables := range map[string]string{"A[i, j]": "i=0:4:int j=0:4:int", "A[0] @ p": "p[5]=permutation"} {
		options := ga.Options{Device: "cuda", Limits: ga.Limits{Generations: 1}}
		if _, err := ga.Optimize(t.Context(), cardFormula(t, text, variables, d), options); err == nil || !strings.Contains(err.Error(), "use --device cpu") {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func TestCardMeetsEqualities(t *testing.T) {
	problem := cardFormula(t, "sum((w - [0.5, 0.7, -1])^2)", "w[3]=0:1", problems.Definition{Constraints: []string{"sum(w) == 1"}})
	for _, strategy := range append(ga.StrategiesTaking(""), "", ga.AutoStrategy) {
		options := ga.Options{Strategy: strategy, Limits: ga.Limits{Generations: 100}}
		if options.Validate(problem) != nil {
			continue // It is for other problems.
		}
		if runs, _ := searchOn(t, "cuda", problem, options); runs[0].Best.Violation != 0 || math.Abs(runs[0].Best.Fitness-1.02) > 1e-6 {
			t.Errorf("%q: got %+v", strategy, runs[0].Best)
		}
	}
}
