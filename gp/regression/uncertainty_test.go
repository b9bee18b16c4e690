package regression

import (
	"math"
	"strings"
	"testing"

	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/gp"
	"github.com/gpreg/gpreg/internal/recipe"
	"github.com/gpreg/gpreg/tree"
)

func TestConstantsBelowTheirStandardErrorsAreDoubted(t *testing.T) {
	tuning := &model.Tuning{Constants: []model.Constant{{Name: "c1", Value: -3, StdErr: 1}, {Name: "c2", Value: 1, StdErr: model.Score(math.NaN())}}}
	if got := checkConstants(tuning); got != nil {
		t.Errorf("got %v", got)
	}
	tuning.Constants[0].StdErr = 4
	if got := checkConstants(tuning); len(got) != 1 || !strings.Contains(got[0].Message, "(c1 = -3 ± 4)") {
		t.Errorf("got %v", got)
	}
}

func TestParametersKeepClearOfColumns(t *testing.T) {
	p := &Problem{split: split{rows: &recipe.Data{Variables: []model.Variable{{Name: "a"}, {Name: "a_"}, {Name: "c1"}}}}}
	f := gp.Formula{Symbolic: tree.Call(tree.Add, tree.Parameter(0, 2), tree.Parameter(1, 3))}
	for want, usual := range map[string][]string{"c2 c3": nil, "a__ lambda_": {"a", "lambda"}} {
		f.Parameters = usual
		if got := strings.Join(parameterNames(f, p.takenNames()), " "); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
