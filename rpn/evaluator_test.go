package rpn_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/conformance"
	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/rpn"
	"github.com/gpreg/gpreg/tree"
)

func TestConformance(t *testing.T) {
	pool := run.NewPool(3)
	for name, suite := range map[string]conformance.Suite{
		"fast":   {Evaluator: rpn.NewEvaluator(run.Fast, pool), Accuracy: conformance.Float32},
		"ieee":   {Evaluator: rpn.NewEvaluator(run.IEEE, pool), Accuracy: conformance.Float32},
		"twin":   {Evaluator: rpn.NewTwinEvaluator(pool), Accuracy: conformance.Float32},
		"double": {Evaluator: rpn.NewEvaluator(run.Double, pool), Accuracy: conformance.Float64},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			suite.Run(t)
		})
	}
}

func TestScoresDoNotDependOnThreads(t *testing.T) {
	trees, rows := conformance.RandomProblem(50_000, 70)
	var results [][]batch.Score
	for _, threads := range []int{1, 8} {
		sample, err := rpn.NewEvaluator(run.Fast, run.NewPool(threads)).Load(rows)
		if err != nil {
			t.Fatal(err)
		}
		scores := make([]batch.Score, len(trees))
		if err := sample.Loss(t.Context(), conformance.Compile(trees...), batch.Scaled, scores); err != nil {
			t.Fatal(err)
		}
		results = append(results, scores)
	}
	if !slices.Equal(results[0], results[1]) {
		t.Error("one thread and eight disagree")
	}
}

func TestValuesMatchesEval(t *testing.T) {
	for _, count := range []int{1, 32, 545} {
		trees, rows := conformance.RandomProblem(count, 300)
		got := make([]float64, count)
		for _, formula := range trees {
			rpn.Values(formula, rows.Variables, got)
			for i := range got {
				want := formula.Eval([]float64{rows.Variables[0][i], rows.Variables[1][i], rows.Variables[2][i]})
				if math.IsNaN(got[i]) != math.IsNaN(want) || math.Abs(got[i]-want) > 1e-9*math.Abs(want) {
					t.Fatalf("%v, row %d: got %g, want %g", formula, i, got[i], want)
				}
			}
		}
	}
}

func ExampleValues() {
	root := tree.Call(tree.Sqrt, tree.Variable(0))
	out := make([]float64, 3)
	rpn.Values(root, [][]float64{{4, 9, -1}}, out)
	fmt.Println(out)
	// Output: [2 3 NaN]
}
