package gp_test

import (
	"testing"

	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/gp"
	"github.com/gpreg/gpreg/internal/need"
	"github.com/gpreg/gpreg/tree"
)

func operators(t *testing.T, list string) tree.OpSet {
	t.Helper()
	ops, err := tree.ParseOpSet(list)
	if err != nil {
		t.Fatal(err)
	}
	return ops
}

func TestResultsUseOnlyTheAllowedOperators(t *testing.T) {
	need.Time(t)
	tables := []gp.Data{
		table("x^1.7/y - sqrt(z)*sin(x)", 40, 0.01, ordinary, ordinary, ordinary),
		table("(x - 1700000000)/(3*y)", 40, 0, [2]float64{1700000000, 1700000100}, [2]float64{1e-7, 1e-6}),
	}
	eachEngine(t, func(t *testing.T, engine string) {
		for _, list := range []string{"*", "+,*", "-,*", "*,/", "*,^", "+,*,^", "+,-,*,/", "+,*,sqrt", "+,*,exp,log", "+,*,/,sin",
			"+,*,cos,asin", "-,*,/,log10,abs", "*,min,max", "+", "-,/", "+,^,cos"} {
			ops := operators(t, list)
			if engine == "guided" && !ops.Has(tree.Mul) {
				continue
			}
			options := gp.Options{Engine: engine, Operators: ops, Islands: 2, Limits: gp.Limits{Generations: 1}}
			if engine == "classic" {
				options.Population, options.Limits.Generations = 200, 5
			}
			for _, data := range tables {
				for _, formula := range fit(t, data, options).Front {
					checkOperators(t, formula.Tree, ops, engine == "guided")
				}
			}
		}
	})
}

// checkOperators reads the formula as printed. In a guided one, a negative power is a division.
func checkOperators(t *testing.T, formula tree.Tree, ops tree.OpSet, isGuided bool) {
	t.Helper()
	text := formulas.Format(formula, names)
	printed, err := formulas.Parse(text, names)
	if err != nil {
		t.Fatal(err)
	}
	allowed := ops | tree.NewOpSet(tree.Const, tree.Var, tree.Neg)
	// A sign is free, so a + -b is printed a - b, and a - -b is printed a + b.
	if ops.Has(tree.Add) || ops.Has(tree.Sub) && !isGuided {
		allowed |= tree.NewOpSet(tree.Add, tree.Sub)
	}
	for i, node := range printed {
		dividesByPower := node.Op == tree.Pow && printed[i-1].Op == tree.Const && printed[i-1].Value < 0
		if !allowed.Has(node.Op) || isGuided && dividesByPower && !ops.Has(tree.Div) {
			t.Errorf("with only %v: %s", ops, text)
			return
		}
	}
}

func TestEveryOperatorCanBeFound(t *testing.T) {
	arithmetic := operators(t, "+,-,*,/")
	for _, op := range (tree.AllOps() &^ arithmetic).Ops() {
		law, span := "2*y*"+op.String()+"(x) + 1", [2]float64{0.2, 3}
		switch op {
		case tree.Pow:
			law = "2*y*x^1.37 + 1"
		case tree.Min, tree.Max:
			law = "2*" + op.String() + "(x, y) + 1"
		case tree.Abs, tree.Step, tree.Tan, tree.Asin, tree.Acos:
			span = [2]float64{-1, 1}
		}
		options := gp.Options{Operators: arithmetic | tree.NewOpSet(op), Islands: 2, Limits: gp.Limits{Generations: 15}}
		result := fit(t, table(law, 100, 0, span, [2]float64{1, 2}), options)
		if best := result.Best; !(best.R2 > 1-1e-14) || best.Tree.Size() > 9 {
			t.Errorf("%s was fitted by %s", law, formulas.Format(best.Tree, names))
		}
	}
}
