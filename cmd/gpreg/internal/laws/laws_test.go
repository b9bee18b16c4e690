package laws

import (
	"context"
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/gp"
)

const header = "name,formula,variables\n"

func mustParse(t *testing.T, formula, variables string) Law {
	t.Helper()
	law, err := parse("law", formula, variables)
	if err != nil {
		t.Fatal(err)
	}
	return law
}

func TestVerdicts(t *testing.T) {
	for _, c := range []struct {
		law, variables, found string
		want                  bool
	}{
		{"x*y", "x:1:5 y:1:5", "y*x", true},
		{"x*y", "x:1:5 y:1:5", "x+y", false},
		{"m*g*h", "m=1:5 g=9.8 h=1:10", "9.8*m*h", true},
		{"2.4e7*exp(-5200/T)", "T:280:420", "2.1e7*exp(-5150/T)", true},
		{"6.674e-11*m/r**2", "m:1e23:1e25:log r:1e8:1e9", "7e-11*m*r^-2.01 + 1e-6", true},
		{"sin(3*x)", "x:-2:2", "1.01*sin(2.98*x)", true},
		{"abs(x-1)", "x:0:3", "abs(1.02*x-1.01)", true},
		{"x^2.001", "x:1:5", "x^2", false}, // a whole exponent is part of the form
		{"x^2.001", "x:1:5", "x^2.1", true},
		{"sin(x)/2", "x:0:0.1", "0.5*x - 0.083*x^3", false},
		{"x+1e-6*y", "x:1:5 y:1:5", "x+3e-6", false},
		{"x", "x:1:5", "x + x - x + x - x", false}, // too long
		{"1+x", "x:-1:5", "1+sqrt(x)^2", false},
		{"log(x)*y/z", "x:2:3 y:1:2 z:1:2", "(x^1.5e-8 - 1)/1.5e-8*y/z", false},
		{"exp(x)*y", "x:1:2 y:1:2", "(exp(x)*y + 1e6) - 1e6", false}, // within the tolerance, but it jitters
	} {
		law := mustParse(t, c.law, c.variables)
		found, err := formulas.Parse(c.found, law.Names())
		table := law.table(1, 0)
		if err := errors.Join(err, table.Prepare()); err != nil {
			t.Fatal(err)
		}
		training, test := draw(t.Context(), table, 200), draw(t.Context(), table, 200)
		if got := isShort(found, law.Formula) && isLaw(t.Context(), found, law.Formula, training, test); got != c.want {
			t.Errorf("%s for %s: got %v", c.found, c.law, got)
		}
	}
}

func TestNoiseReachesTheSearchAndNotTheVerdict(t *testing.T) {
	law := mustParse(t, "2.3456789*x*y", "x:1:5 y:1:5")
	trial := Trial{Rows: 200, Noise: 0.1, Settings: gp.Options{Device: "cpu", Seed: 1, Limits: gp.Limits{Generations: 2}}}
	outcome, err := trial.Run(t.Context(), law)
	if err != nil || !outcome.IsFound || outcome.Error < 1e-6 || outcome.Error > 0.05 {
		t.Errorf("got %+v, %v", outcome, err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := trial.Run(ctx, law); !errors.Is(err, context.Canceled) {
		t.Errorf("an interrupt gave %v", err)
	}
}

func TestSoonestFindsTheFewestGenerations(t *testing.T) {
	for needed := 1; needed <= 40; needed++ {
		spent := 0
		got, err := soonest(Outcome{IsFound: true, Generations: 40}, func(generations int) (Outcome, error) {
			spent = max(spent, generations)
			return Outcome{IsFound: generations >= needed, Generations: generations}, nil
		})
		if err != nil || !got.IsFound || got.Generations != needed || spent >= 2*needed {
			t.Errorf("a law that needs %d generations gave %+v after a fit of %d: %v", needed, got, spent, err)
		}
	}
}

func TestBothSpellingsOfATableAreRead(t *testing.T) {
	colons, err := Read(strings.NewReader("\ufeff" + header + "a,\"max(lambda,k)**2\",lambda:-1:2 k:1e-3:1:log\r\n"))
	if err != nil {
		t.Fatal(err)
	}
	listed, err := Read(strings.NewReader("variables,source,name,formula\nlambda=-1:2 k=1e-3:1:log,none,a,\"max(lambda,k)^2\""))
	if v := colons[0].Variables; err != nil || !reflect.DeepEqual(colons, listed) || v[0].Name != "lambda" || v[0].Low != -1 || !v[1].IsLog {
		t.Errorf("got %+v and %+v, %v", colons, listed, err)
	}
	if all, err := Read(strings.NewReader(Textbook)); err != nil || len(all) != 12 {
		t.Errorf("the textbook has %d laws: %v", len(all), err)
	}
}

func TestFaultyTablesAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"":                              "write the header",
		header:                          "there is no law",
		"x,y\n1,2":                      "the first line",
		header + ",x,x:1:2":             "law 1 lacks",
		header + "a,min(x,1),x:0:2":     "quotes",
		header + "a,x,x:1:2\na,x,x:1:2": "two laws",
		header + "a,x,x:1":              "write x:1:5",
		header + "a,x,x:2:1":            `variable "x:2:1"`,
		header + "a,x,x:1:2 x:1:2":      "given twice",
		header + "a,x*z,x:1:2":          `law "a": position 3`,
		header + "a,log(x),x:-2:-1":     "almost nowhere",
		header + "a,x-x,x:1:2":          "constant",
	} {
		if _, err := Read(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}
