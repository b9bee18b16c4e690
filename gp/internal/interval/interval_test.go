package interval

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/tree"
)

var (
	vocabulary = formulas.Vocabulary{Variables: strings.Fields("x y s z big unit")}
	sampleBox  = Box{{Low: 0, High: 4}, {Low: 4, High: 9}, {Low: -1, High: 1}, {Low: 0, High: 1, IsBinary: true},
		{Low: 0, High: 1e6}, {Low: 0, High: 1}}
)

const enough = 300

func parsed(t testing.TB, text string) tree.Tree {
	t.Helper()
	formula, err := vocabulary.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return formula
}

// expect checks that a claim is proven of one list of formulas, and refuted of another.
func expect(t *testing.T, claim func(tree.Tree) Verdict, proven, refuted string) {
	t.Helper()
	for want, list := range []string{Proven: proven, Refuted: refuted} {
		for text := range strings.SplitSeq(list, ";") {
			if got := claim(parsed(t, strings.TrimSpace(text))); got != Verdict(want) {
				t.Errorf("%s is %v, want %v", strings.TrimSpace(text), got, Verdict(want))
			}
		}
	}
}

func TestFinite(t *testing.T) {
	expect(t, func(f tree.Tree) Verdict { v, _ := Finite(f, sampleBox, enough); return v },
		`3; sqrt(s^2); sqrt(s*s); x^0.75; sqrt(x); sqrt(x^2 + s^2); 1/(x^2 - x + 1); x/(x + 0.06); asin(x/y); tan(s);
		sqrt(unit - unit^2); acos(big/(big + 1)); log(x^2 - 2*x + 1.0001); exp(1/(x^2 - x + 1)); x^y; x^x; s^3; (-2)^z;
		1/(z - 0.5); 1/(x + 1 - 9*z); sqrt(z^2 - z); 1/(x*s - x*s^3 + 2); tan(x - x^2/4); (x^2 - x + 1)^-1.5;
		1/((x^2 - x + 1)*(y^2 - 10*y + 26)*(s^2 - s + 0.3)); sqrt(abs(s)); 1/(y - x + x*unit + 0.001)`,
		`sin(x)/x; sin(s)/s; x - 0.0001/(x - 3.3); 1/(x - 3.3)^2; 1/(x^2 - 6.6*x + 10.89); 1/(1 + cos(x)); tan(x);
		1/abs(x - 1.1); asin(1.000001*x/y); sqrt(s); log(x); log((x - 1.1)^2); s^0.5; x^-0.5; x^s; s^y; 1/z; 1/0; log(-1);
		1/(1 + exp(1000)); 1/(1 + exp(200*x)); 0*exp(big); 1/exp(-big); 1/(x - 3*z - 0.7); 1/floor(x); 1/(y - x);
		sqrt((x - 1.2345)^2 - 1e-9); (x - 1.2345)^-2; 1/(floor(x) + 1 - x); 1/((x - 1.1)^2 + (y - 5.3)^2)`)
}

func TestSingularityIsLocated(t *testing.T) {
	for text, want := range map[string]struct {
		kind Kind
		part string
		x    Interval
	}{
		"y - 0.0001/(x - 3.3)":          {Pole, "x - 3.3", Interval{3.3, 3.3}},
		"1/(x^2 - 2)^2 + y":             {Pole, "(x^2 - 2)^2", Interval{1.41421356, 1.41421357}},
		"y*tan(x)":                      {Pole, "cos(x)", Interval{1.57079632, 1.57079633}},
		"y*sqrt((x - 1.5)^2 - 0.01)":    {Hole, "(x - 1.5)^2 - 0.01", Interval{1.4, 1.6}},
		"y/(1 + exp(200*x))":            {Hole, "exp(200*x)", Interval{3.54, 4}},
		"y + 1/(x^2 - 6.6*x + 10.89)^3": {Pole, "(x^2 - 6.6*x + 10.89)^3", Interval{3.29999, 3.30001}},
	} {
		_, s := Finite(parsed(t, text), sampleBox, enough)
		if s.Kind != want.kind || !slices.Equal(s.Part.Unmarked(), parsed(t, want.part).Unmarked()) ||
			!want.x.has(s.At[0]) || !(s.At[1] >= 4) || !math.IsNaN(s.At[2]) {
			t.Errorf("%s has a %v in %s at %v", text, s.Kind, vocabulary.Format(s.Part, 6), s.At)
		}
	}
}

func TestSpentBudgetLeavesASuspect(t *testing.T) {
	f := parsed(t, "1/(x^2 - 2.2*x + 1.2101)")
	if verdict, s := Finite(f, sampleBox, 7); verdict != Undecided || s.Kind != Pole || math.Abs(s.At[0]-1.1) > 0.3 {
		t.Errorf("got %v, with a %v at %v", verdict, s.Kind, s.At)
	}
	if span := Span(f, sampleBox, 7); !math.IsNaN(span.Low) || !math.IsNaN(span.High) {
		t.Errorf("the span is %v", span)
	}
}

func TestWithin(t *testing.T) {
	expect(t, func(f tree.Tree) Verdict { return Within(f, sampleBox, Interval{0, 1}, enough) },
		`0; 1; sin(x)^2; exp(-s^2); x/(1 + x); big/(1 + big); 1/(1 + exp(9*s)); exp(50*s)/(1 + exp(50*s)); x/y; z;
		big^2.5/(3 + big^2.5); 4*unit*(1 - unit); 1 - exp(-x); tanh(x); (z - 0.5)^2*4; s*s;
		x*exp(1 - x); unit*z + (1 - unit)*(1 - z); 0.5*x/(0.5*x + y); s^2 - s^4`,
		`-1e-300; 1.0001*sin(x)^2; x/y + 1e-9; (x - 1.2345)^2/9 - 1e-9; 1e-9/(x - 1.2345)^2; sqrt(s); 4.001*unit*(1 - unit);
		1.01*exp(-1e6*(x - 1.2345)^2); 1.001*sin(x)^2*sin(y)^2*cos(s - 0.3); 1.001*big/(1 + big)`)
}

func TestMonotone(t *testing.T) {
	rises := func(variable int) func(tree.Tree) Verdict {
		return func(f tree.Tree) Verdict {
			verdict := Monotone(f, sampleBox, variable, 1, enough)
			if mirrored := Monotone(tree.Call(tree.Neg, f), sampleBox, variable, -1, enough); mirrored != verdict {
				t.Errorf("%s rising is %v, but its negative falling is %v", vocabulary.Format(f, 6), verdict, mirrored)
			}
			return verdict
		}
	}
	expect(t, rises(0),
		`2; y; x - x; (x - 2)^3; sqrt(x); x^0.5; x^1.5; x/(x + 2); 1 - exp(-x); tanh(9*x); unit*x; x^2*unit; x*z; x^y;
		1/(1 + exp(-9*(x - 2))); exp(9*x)/(1 + exp(9*x)); unit*x^0.7/(2 + x^0.7); floor(x); x + floor(x*y); x + step(x - 1.5); min(x, 2);
		max(x, y - 3); abs(x); abs(x - 2) + x; (x - 2)*abs(x - 2); x + sin(x); x^3 - 3*x^2 + 3*x; x^3 - 0.1*x^4; 8*x - x^2;
		sqrt(x) - 0.2*x; x/sqrt(1 + x^2); sqrt(x^2 + s^2); sqrt(x*unit); asin(x/4); (x - 1)/(x + 1); x*tanh(x);
		max(2*x, x + 1) - x/2; log(1 + exp(x*y)); x*exp(-x/4); tan(x/3)`,
		`-x; x*s; (x - 0.01)^2; x + 1.01*sin(x); -1/(x - 1.2345); x - 0.0001/(x - 3.3); x - floor(x)/2; x - step(x - 1.5)/2; sqrt(s); abs(x - 0.001);
		x*(z - 0.5); 7.99*x - x^2; x - 0.01*tanh(1000*(x - 1.2345)); min(x, 7.9 - x); tan(x); x^2 - abs(x)/100;
 x^unit - x/1e3`)
	expect(t, rises(2), "s^3; s*abs(s); s*s*s; s^5 + s^3; sinh(s) - s", "s^2; s^3 - s/1e6")
	expect(t, rises(3), "z*x; (z - 0.4)^2; sin(7*z) + x*sin(y); y/(z - 0.5); exp(s + z); y*(z - 0.5)^2",
		"(z - 0.6)^2; z*s; -1/(z - 0.5); tan(2*z)")
}

func TestSpanIsTight(t *testing.T) {
	for text, want := range map[string]Interval{
		"7":                         {7, 7},
		"y*sin(x) + z":              {9 * math.Sin(4), 10},
		"x*exp(-x) + s^2":           {0, 1 + 1/math.E},
		"1/(x^2 - x + 1)":           {1.0 / 13, 4.0 / 3},
		"x^2 - x*s + s^2 - x":       {-1.0 / 3, 17},
		"sin(1 + 6*z)/cos(1 + 6*z)": {math.Tan(7), math.Tan(1)},
		"1/(z - 0.5)":               {-2, 2},
	} {
		got, slack := Span(parsed(t, text), sampleBox, 1000), 2e-9*want.width()
		if !got.isIn(Interval{want.Low - slack, want.High + slack}) || got.Low > want.Low+1e-14 || got.High < want.High-1e-14 {
			t.Errorf("%s spans %v, want %v", text, got, want)
		}
	}
}
