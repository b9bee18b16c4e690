package formulas

import (
	"math"
	"math/rand/v2"
	"regexp"
	"testing"

	"github.com/gpreg/gpreg/tree"
)

var xyz = []string{"x", "y", "z"}

func mustParse(t *testing.T, text string) tree.Tree {
	t.Helper()
	parsed, err := Parse(text, xyz)
	if err != nil {
		t.Fatalf("Parse(%q): %v", text, err)
	}
	return parsed
}

func TestFormatKeepsOnlyTheBracketsThatMatter(t *testing.T) {
	for text, want := range map[string]string{
		"(x+y)+z":      "x + y + z",
		"x+(y+z)":      "x + (y + z)",
		"x-(y-z)":      "x - (y - z)",
		"(x*y)/z":      "x*y/z",
		"x*(y/z)":      "x*(y/z)",
		"(x+y)*z":      "(x + y)*z",
		"x^(y^z)":      "x^y^z",
		"(x^y)^z":      "(x^y)^z",
		"-(x^2)":       "-x^2",
		"(-x)^2":       "(-x)^2",
		"(-2)^x":       "(-2)^x",
		"x**(-2)":      "x^-2",
		"x^(-(y*z))":   "x^(-y*z)",
		"x/(-(y*z))":   "x/(-y*z)",
		"x*(-y)":       "x*-y",
		"-(x+y)":       "-(x + y)",
		"-(x+y)*z":     "-(x + y)*z",
		"--(x+y)":      "x + y",
		"x+(-2)*y":     "x - 2*y",
		"x-(-pi)":      "x + pi",
		"x+-(y+z)":     "x - (y + z)",
		"max(x,(y+1))": "max(x, y + 1)",
		"sin((x))^2":   "sin(x)^2",
	} {
		if got := Format(mustParse(t, text), xyz); got != want {
			t.Errorf("%s prints as %s, want %s", text, got, want)
		}
	}
}

func TestNumbersLookNatural(t *testing.T) {
	for _, text := range []string{"0", "2", "365.25", "6.674e-11", "0.0001", "1e-5", "100000", "1e6", "299792458",
		"6.022e23", "1.9782433510662866e18", "1e100", "0.30000000000000004", "5e-324", "1.7976931348623157e308", "pi", "-pi"} {
		if got := Format(mustParse(t, text), nil); got != text {
			t.Errorf("%s prints as %s", text, got)
		}
	}
	for text, want := range map[string]string{"299792458": "2.998e8", "12345.6": "12350", "0.99999": "1", "pi": "pi"} {
		if got := FormatRounded(mustParse(t, text), nil, 4); got != want {
			t.Errorf("%s rounds to %s, want %s", text, got, want)
		}
	}
}

func randomTree(random *rand.Rand, depth int) tree.Tree {
	if depth == 0 || random.IntN(6) == 0 {
		if random.IntN(2) == 0 {
			return tree.Variable(random.IntN(len(xyz)))
		}
		normal := random.NormFloat64()
		values := []float64{normal, math.Round(3 * normal), math.Copysign(math.Pi, normal), normal * math.Pow10(random.IntN(60)-30)}
		return tree.Constant(values[random.IntN(len(values))])
	}
	ops := []tree.Op{tree.Add, tree.Sub, tree.Mul, tree.Div, tree.Pow, tree.Neg}
	if random.IntN(4) == 0 {
		ops = tree.AllOps().Ops()
	}
	op := ops[random.IntN(len(ops))]
	arguments := make([]tree.Tree, op.Arity())
	for i := range arguments {
		arguments[i] = randomTree(random, depth-1)
	}
	return tree.Call(op, arguments...)
}

func checkRoundTrip(t *testing.T, original tree.Tree, row []float64) {
	t.Helper()
	text := Format(original, xyz)
	parsed := mustParse(t, text)
	if again := Format(parsed, xyz); again != text || parsed.Size() != original.Size() {
		t.Fatalf("%s of size %d came back as %s of size %d", text, original.Size(), again, parsed.Size())
	}
	if got, want := parsed.Eval(row), original.Eval(row); got != want && !(math.IsNaN(got) && math.IsNaN(want)) {
		t.Fatalf("%s at %v is %v, but the tree gives %v", text, row, got, want)
	}
}

func TestTextKeepsSizeAndValue(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 10000 {
		checkRoundTrip(t, randomTree(random, 5), []float64{random.Float64(), 3 * random.Float64(), random.NormFloat64()})
	}
}

func TestDeepestTreeRoundTrips(t *testing.T) {
	deep := tree.Variable(0)
	for len(deep) < tree.MaxNodes {
		deep = deep.Push(tree.Sin)
	}
	checkRoundTrip(t, deep, []float64{1})
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"-x^-2**y", "min(x, 1e-3)/(pi - .5)", "((x", "2x", "1e999", "θ\xff"} {
		f.Add(seed)
	}
	positioned := regexp.MustCompile(`^position \d+: .+; `)
	f.Fuzz(func(t *testing.T, text string) {
		parsed, err := Parse(text, xyz)
		if err == nil {
			checkRoundTrip(t, parsed, []float64{0.5, 2, -3})
		} else if !positioned.MatchString(err.Error()) {
			t.Errorf("no position or no remedy in: %v", err)
		}
	})
}
