package tree

import (
	"math"
	"slices"
	"testing"
)

// someDefinitions are square(a) = a*a and less(a, b) = a - b.
func someDefinitions() (d Definitions, square, less Op) {
	d = d.With("square", 1, Call(Mul, Variable(0), Variable(0))).With("less", 2, Call(Sub, Variable(0), Variable(1)))
	return d, d[0].Op, d[1].Op
}

func TestEveryDefinitionKeepsItsNameAndArity(t *testing.T) {
	for arity := 1; arity <= 2; arity++ {
		var d Definitions
		for i := range MaxDefinitions {
			d = d.With(string(rune('a'+i)), arity, Constant(float64(i)))
		}
		for i, definition := range d {
			op, _ := d.Find(definition.Name)
			if !op.IsOwn() || op.Arity() != arity || d.NameOf(op) != definition.Name || d.Apply(op, 0, 0) != float64(i) || !d.Ops().Has(op) || AllOps().Has(op) {
				t.Errorf("definition %d of arity %d is %v", i, arity, op)
			}
		}
		if op, ok := d.Find("sin"); op != Sin || !ok || op.IsOwn() || d.NameOf(op) != "sin" {
			t.Errorf("sin is %v", op)
		}
	}
}

func TestExpand(t *testing.T) {
	d, square, less := someDefinitions()
	x, y := Variable(0), Variable(1)
	difference := Call(Sub, y, x) // The arguments are swapped, so a body's variables must not be confused with them.
	for _, c := range [][2]Tree{
		{Call(less, y, x), difference},
		{Call(Sin, Call(square, Call(less, y, x))), Call(Sin, Call(Mul, difference, difference))},
		{Call(Add, Constant(2), Call(square, y)), Call(Add, Constant(2), Call(Mul, y, y))},
		{difference, difference},
		{nil, nil},
	} {
		if got := d.Expand(c[0]); !slices.Equal(got, c[1]) {
			t.Errorf("got %v, want %v", got, c[1])
		}
	}
	if got := d.Apply(less, 5, 3); got != 2 {
		t.Errorf("less(5, 3) is %v", got)
	}
	if got := d.Apply(square, 1e200, 0); !math.IsNaN(got) {
		t.Errorf("an overflow gave %v", got)
	}
}

func TestExpandStopsAtTheLongestTree(t *testing.T) {
	d, square, _ := someDefinitions()
	nested := Variable(0)
	for range 11 {
		nested = Call(square, nested)
	}
	if got := d.Expand(Call(Sin, nested)); len(got) != MaxNodes {
		t.Errorf("got %d nodes, want %d", len(got), MaxNodes)
	}
	for _, long := range []Tree{Call(square, nested), Call(Sin, Call(Sin, nested)), Call(Add, Variable(0), nested), Call(Sin, Call(square, nested))} {
		if got := d.Expand(long); got != nil {
			t.Errorf("got %d nodes", len(got))
		}
	}
}

func TestSubstituteLeavesOtherVariables(t *testing.T) {
	sum := func(second Tree) Tree {
		return Call(Add, Call(Add, Variable(0), Variable(1)), Call(Mul, second, Variable(3)))
	}
	part := Call(Cos, Variable(2))
	got := sum(Variable(2)).Substitute(1, []Tree{nil, part})
	if !slices.Equal(got, sum(part)) || got.Uses(2) != 1 || got.Uses(4) != 0 || got.IsConstant() || !Call(Cos, Constant(1)).IsConstant() {
		t.Errorf("got %v", got)
	}
}

func TestFillRenamesTheVariablesOfEachCall(t *testing.T) {
	// f(x, y) - f(y, x)*c(), with x/y for f and 10 for c.
	template := Template{
		Body: Call(Sub, Variable(2), Call(Mul, Variable(3), Variable(4))), FirstCall: 2,
		Calls: []HoleCall{{0, []int{0, 1}}, {0, []int{1, 0}}, {1, nil}},
		Holes: []Hole{{"f", []int{0, 1}}, {"c", nil}},
	}
	if got := template.Fill([]Tree{Call(Div, Variable(0), Variable(1)), Constant(10)}).Eval([]float64{8, 2}); got != 1.5 {
		t.Errorf("got %v, want 8/2 - 2/8*10", got)
	}
}
