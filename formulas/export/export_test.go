package export

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/internal/recipe"
	"github.com/gpreg/gpreg/tree"
)

func TestEveryTargetHasEveryOperator(t *testing.T) {
	for name, spellings := range map[string]operators{
		"python": python.operators, "sympy": sympy.operators, "c": c.operators, "go": golang.operators,
		"latex": latexOperators, "excel": excel.operators, "sqlite": sqlite.operators, "postgres": postgres.operators,
	} {
		for _, op := range append(tree.AllOps().Ops(), tree.Neg) {
			if spellings[op] == "" {
				t.Errorf("%s lacks %s", name, op)
			}
		}
	}
}

func TestNoRawControlCharacters(t *testing.T) {
	all := []Options{{To: "sql", Dialect: Postgres, OrderBy: hostile[4], Keep: hostile, Table: hostile[4]}, {To: "sql", Keep: hostile, Table: hostile[4]}}
	for _, target := range Targets() {
		all = append(all, Options{To: target})
	}
	m := *theSuite().model
	m.Front = []model.Formula{{Text: strings.Join(recipe.Names(m.Variables), " + ")}}
	for _, options := range all {
		for _, code := range (&suite{model: &m}).exports(t, options) {
			if at := strings.IndexFunc(code, func(r rune) bool { return !strconv.IsGraphic(r) && r != '\n' && r != '\t' }); at >= 0 {
				t.Fatalf("%s has %.20q", options.To, code[at:])
			}
		}
	}
}

func TestUsualBlanksAreMissing(t *testing.T) {
	s := &suite{table: table{rows: make([][]string, len(usualBlanks))}, model: theSuite().model}
	s.add("z", numbers, "1")
	s.add("shop", words, usualBlanks...)
	for row, value := range s.predict(model.Formula{Text: "isnorth"}) {
		if !math.IsNaN(value) {
			t.Errorf("%q is a word", usualBlanks[row])
		}
	}
}

func TestSpelling(t *testing.T) {
	for _, c := range [][3]string{
		{"excel", "-x^2", "=IF(ISNUMBER(A2),-(A2^2),NA())"},
		{"excel", "2^3^x", "2^(3^A2)"},
		{"excel", "x^0.2", "IF(A2<0,NA(),A2^0.2)"},
		{"excel", "erf(x)", "SIGN(A2)*ERF(ABS(A2))"},
		{"c", "1/2*x - -3", "return checked(1.0/2.0*x - (-3.0));"},
		{"latex", "2*3*x/(x + 1)", `\frac{2 \cdot 3\,x}{x + 1}`},
		{"latex", "(x/2)^2 - (x - 1e-9)", `\left(\frac{x}{2}\right)^{2} - \left(x - 1 \times 10^{-9}\right)`},
		{"latex", "(-2)^x*-x + -x^2", `\left(-2\right)^{x}\,\left(-x\right) + \left(-x^{2}\right)`},
		{"latex", "2e9^x", `\left(2 \times 10^{9}\right)^{x}`},
		{"dot", "x - 2", "n2 -> n0;\n  n2 -> n1;"},
	} {
		m := &model.Model{Target: "y", Variables: []model.Variable{{Name: "unused", Column: "unused"}, {Name: "x", Column: "x"}}}
		code, err := Generate(m, model.Formula{Text: c[1]}, Options{To: c[0]})
		if err != nil || !strings.Contains(code.Text, c[2]) || strings.Contains(code.Text, "unused") {
			t.Errorf("%s in %s: got %s, %v, want %s", c[1], c[0], code.Text, err, c[2])
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct {
		formula string
		options Options
		want    string
	}{
		{"x", Options{To: "cobol"}, "choose from python"},
		{"x", Options{To: "sql", Dialect: "oracle"}, "choose sqlite or postgres"},
		{"before", Options{To: "sql", Dialect: Postgres}, "--order-by"},
		{strings.Repeat("x*", 2000) + "x", Options{To: "sql", Dialect: Postgres}, "columns"},
		{strings.Repeat("x^", 60) + "x", Options{To: "excel"}, "too long"},
		{strings.Repeat("sin(", 65) + "x" + strings.Repeat(")", 65), Options{To: "excel"}, "too deep"},
	} {
		if _, err := Generate(theSuite().model, model.Formula{Text: c.formula}, c.options); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.30s in %s: got %v, want %q", c.formula, c.options.To, err, c.want)
		}
	}
}

func TestRoundingCost(t *testing.T) {
	m := &model.Model{
		Variables: []model.Variable{{Name: "x", Column: "x"}, {Name: "a", Column: "c", Level: "a"}, {Name: "b", Column: "c", Level: "b"}},
		Reading:   model.Reading{Levels: map[string][]string{"c": {"a", "b"}}},
	}
	cost := func(text string, columns [][]float64, target []float64) Cost {
		cost, err := RoundingCost(m, model.Formula{Text: text}, 2, columns, target)
		if err != nil {
			t.Fatal(err)
		}
		return cost
	}
	if got := cost("x - -2.5*pi", nil, nil); !got.IsExact {
		t.Errorf("nothing is rounded, but the cost is %+v", got)
	}
	if _, err := RoundingCost(m, model.Formula{Text: "1.04*x"}, 2, nil, nil); !errors.Is(err, ErrNoRanges) {
		t.Errorf("got %v without ranges", err)
	}
	m.Ranges = map[string][2]float64{"x": {0, 3}}
	if got := cost("1.04*x", nil, nil); !agree(got.Typical, 0.04*math.Sqrt(3), 0.02) || !agree(got.Largest, 0.12, 0.01) {
		t.Errorf("the estimate is %+v", got)
	}
	if got := cost("1.04*(a + b)", nil, nil); !agree(got.Typical, 0.04, 1e-9) {
		t.Errorf("one level at a time gives %+v", got)
	}
	got := cost("sqrt(1.04 - x)", [][]float64{{0.04, 1.02, 2}}, []float64{1, 0, 0})
	if got.Rows != 2 || got.Lost != 1 || got.RMSEBefore != 0 || !agree(got.RMSEAfter, 1-math.Sqrt(0.96), 1e-9) {
		t.Errorf("on rows the cost is %+v", got)
	}
}
