package form_test

import (
	"strings"
	"testing"

	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/tree"
)

func operatorsOf(t tree.Tree) (ops tree.OpSet) {
	for _, node := range t {
		ops |= tree.NewOpSet(node.Op)
	}
	return ops & tree.AllOps()
}

func TestEveryStyleKeepsValuesAndItsMeasures(t *testing.T) {
	for s := range specimens(6000, plainNumbers) {
		if len(s.points) == 0 {
			continue
		}
		sum := s.simplified()
		form.Orient(sum)
		for _, ops := range []tree.OpSet{tree.AllOps(), tree.AllOps() & tree.OpSet(s.rng.Uint64()|s.rng.Uint64())} {
			m := form.Measure(sum, ops)
			for _, symbols := range []bool{false, true} {
				written := form.Style{Ops: ops, Symbols: symbols}.Tree(sum)
				s.checkValues(t, ops.String(), written)
				// Where they are allowed, a + -b is written a - b, and a/b/c is a/(b*c).
				allowed := m.Needs | ops&tree.NewOpSet(tree.Sub, tree.Mul)
				if symbols {
					allowed |= ops
				}
				if extra := operatorsOf(written) &^ allowed; extra != 0 {
					t.Errorf("with %v, %s uses %v but needs only %v", ops, text(written), extra, m.Needs)
				}
				if !symbols && written.Size() > m.Size {
					t.Errorf("with %v, %s has size %d, and was measured at %d", ops, text(written), written.Size(), m.Size)
				}
				parsed := parse(t, text(written), names)
				if s.checkValues(t, "Parse", parsed); parsed.Size() != written.Size() || text(parsed) != text(written) {
					t.Errorf("%s reads back as %s", text(written), text(parsed))
				}
			}
		}
	}
}

func TestSpellings(t *testing.T) {
	names := strings.Fields("m1 m2 r l g x y u")
	arena := form.Arena{Signs: make([]form.Sign, len(names))}
	for j := range 5 {
		arena.Signs[j] = form.Positive
	}
	for _, test := range []struct{ formula, want, ops string }{
		{formula: "m2/r*6.674e-11/r*m1", want: "6.674e-11*m1*m2/r^2"},
		{formula: "sqrt(l)*6.283185307179586/g^0.5", want: "2*pi*sqrt(l/g)"},
		{formula: "0.5*x", want: "x/2"},
		{formula: "1.5*x", want: "1.5*x"},
		{formula: "-x + 1", want: "1 - x"},
		{formula: "-2.5 + x", want: "x - 2.5"},
		{formula: "cos(asin(u))", want: "sqrt(1 - u^2)"},
		{formula: "r*r*r*pi*4/3", want: "4*pi*r^3/3"},
		{formula: "exp(-x*x*0.5)*0.3989422804014327", want: "exp(-x^2/2)/sqrt(2*pi)"},
		{formula: "exp(x)*exp(y)", want: "exp(x + y)"},
		{formula: "exp(x*log(r))", want: "r^x"},
		{formula: "sin(-x)*cos(-y)", want: "-sin(x)*cos(y)"},
		{formula: "sin(x + pi/2)", want: "cos(x)"},
		{formula: "-r*(x - y)", want: "r*(y - x)"},
		{formula: "sqrt(x^2)", want: "sqrt(x^2)"},
		{formula: "sqrt(r^2)", want: "r"},
		{formula: "r^(1/3)", want: "r^(1/3)"},
		{formula: "-9/(x*y - 3) - 2", want: "9/(3 - x*y) - 2"},
		{formula: "l^2/g^2 - pi^2/r^2", want: "(l/g)^2 - (pi/r)^2"},
		{formula: "5.050000000000001*x", want: "5.05*x"},
		{formula: "x^3/2", want: "0.5*x*x*x", ops: "+,*"},
		{formula: "sqrt(r)", want: "r^0.5", ops: "*,^"},
		{formula: "x*y - u - 2", want: "x*y - u - 2", ops: "-,*"},
	} {
		ops := tree.AllOps()
		if test.ops != "" {
			ops, _ = tree.ParseOpSet(test.ops)
		}
		sum := arena.FromTree(parse(t, test.formula, names))
		// Only fixed numbers are written as symbols, and simplifying may free some.
		for range 2 {
			arena.Simplify(&sum)
			var parameters form.Parameters
			parameters.Collect(sum)
			for _, p := range parameters.List {
				if p.Factor != nil {
					p.Factor.Free = false
				} else {
					p.Term.Free = false
				}
			}
		}
		form.Orient(sum)
		if got := formulas.Format(form.Style{Ops: ops, Symbols: true}.Tree(sum), names); got != test.want {
			t.Errorf("%s is written %s, want %s", test.formula, got, test.want)
		}
		if missing := form.Measure(sum, ops).Needs &^ ops; missing != 0 {
			t.Errorf("%s is said to need %v", test.want, missing)
		}
	}
}
