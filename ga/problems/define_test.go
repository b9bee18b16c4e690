package problems

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/internal/genetic"
	"github.com/gpreg/gpreg/internal/run"
)

// definition reads parts such as "var x=0:1", separated by semicolons.
func definition(t testing.TB, text string) (d Definition) {
	t.Helper()
	for part := range strings.SplitSeq(text, ";") {
		switch flag, value, _ := strings.Cut(strings.TrimSpace(part), " "); flag {
		case "var":
			v, err := ParseVariable(value)
			if err != nil {
				t.Fatal(value, err)
			}
			d.Variables = append(d.Variables, v)
		case "min", "max":
			d.Objectives = append(d.Objectives, Objective{value, flag == "max"})
		case "if":
			d.Constraints = append(d.Constraints, value)
		case "set":
			d.Set = append(d.Set, value)
		case "let":
			d.Let = append(d.Let, value)
		case "guess":
			d.Guess = append(d.Guess, value)
		case "model":
			name, file, _ := strings.Cut(value, "=")
			d.Models = append(d.Models, Model{name, testModels[file]})
		default:
			t.Fatal(part)
		}
	}
	return d
}

func defined(t testing.TB, d Definition, arithmetic run.Math) (*Instance, *genetic.Problem) {
	t.Helper()
	instance, err := Define(d)
	if err != nil {
		t.Fatal(err)
	}
	p, err := genetic.Open(instance.Problem, arithmetic)
	if err != nil {
		t.Fatal(err)
	}
	return instance, p
}

// genomeWith has room for the objectives.
func genomeWith(p *genetic.Problem, genes ...float64) genetic.Genome {
	g := genetic.Allocate(genetic.Align(p.GeneBytes()) + int64(8*len(p.Maximized)))
	copy(g, p.Guess)
	for i, gene := range genes {
		p.SetGene(g, i, gene)
	}
	return g
}

func scoreOf(p *genetic.Problem, g genetic.Genome) genetic.Score {
	scores := make([]genetic.Score, 1)
	p.NewScorer()([]genetic.Genome{g}, scores)
	return scores[0]
}

func TestParseVariable(t *testing.T) {
	for text, want := range map[string]string{
		"x=-5:5": "", " yield [ 3 ] = binary": "", "λ=1e-6:1:log": "", "d=8,10": "",
		"x": "", "x=": "write x=-5:5", "x[0]=0:1": "length", "x[n]=0:1": "length", "2x=0:1": "only letters", "sin=0:1": "use sin_", "pi=3": "use pi_",
		"x=1:0": "lower bound first", "x=0:1:log": "above 0", "x=0:1.5:int": "whole", "x=0:1:real": "only int, log", "x=0:inf": "", "x=inf:inf": "finite", "x=1,b": "finite",
		"x=steel, brass": "", "x=binry": "write binary", "x[2]=a,b": "only numbers", "feed rate=12": "write feed_rate",
		"n=1:4096:log:int": "", "n=1:inf:int": "finite bounds", "t=0:2:0.25": "", "t=0:0.25:2": "comes last", "t=0:1:1e-9": "longer step", "t=0:9:3:int": "leave out",
		"t=0:1:-1": "step above 0", "p[3]=permutation": "", "p=permutation": "write p[20]", "x=nan:1": "not a number",
	} {
		if _, err := ParseVariable(text); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestValuesAreInTheUsersOrderAndUnits(t *testing.T) {
	d := definition(t, `var x=-5:5; var d[2]=12,8,10,8; var g=9.8; var k=1e-4:1:log; var n=1:8:int
		; max x + sum(d*w) + g + k + n; set w=1,100; if n <= 3; guess d=12,8; guess x=4`)
	for _, arithmetic := range []run.Math{run.Double, run.Fast} {
		instance, p := defined(t, d, arithmetic)
		if p.Kind != genetic.Reals || p.Length != 5 || p.Integers != 3 || instance.Size != 6 || !p.Maximize || !math.IsInf(p.Goal, -1) {
			t.Fatalf("got %+v", p)
		}
		s, score := p.Solution(p.Guess), scoreOf(p, p.Guess)
		isNear := func(a, b float64) bool { return math.Abs(a-b) < 1e-5*math.Abs(b) }
		if !slices.EqualFunc(s.Values, []float64{4, 12, 8, 9.8, 0.01, 4}, isNear) || !isNear(s.Fitness, 829.81) || !isNear(-score.Objective, s.Fitness) {
			t.Errorf("%v: got %+v and %v", arithmetic, s, score)
		}
		if s.Violation != 1 || score.Violation != 1 || !slices.Equal(s.Slacks, []float64{-1}) || genetic.MathOf(instance.Problem) != run.Double {
			t.Errorf("%v: got %+v and %v", arithmetic, s, score)
		}
	}
}

func TestLogVariablesReachTheirBoundsExactly(t *testing.T) {
	for _, bounds := range []string{"1e-6:1", "0.3:0.7", "1e-29:7e29", "1:1.0000001"} {
		for _, arithmetic := range []run.Math{run.Double, run.Fast} {
			instance, p := defined(t, definition(t, "min k; var k="+bounds+":log"), arithmetic)
			for gene, want := range map[float64]float64{p.Low[0]: instance.Variables[0].Low, p.High[0]: instance.Variables[0].High} {
				g := genomeWith(p, gene)
				if s := p.Solution(g); s.Values[0] != want || s.Fitness != want || float32(scoreOf(p, g).Objective) != float32(want) {
					t.Errorf("%s in %v: got %+v, want %v", bounds, arithmetic, s, want)
				}
			}
		}
	}
}

func TestBinaryVariablesAreBits(t *testing.T) {
	_, p := defined(t, definition(t, "var a=binary; var c=2; var b[70]=binary; max a + c*sum(b[::-3]*range(24)); guess b=1"), run.Double)
	for kind, p := range map[genetic.Kind]*genetic.Problem{genetic.Bits: p, genetic.Reals: p.AsReals()} {
		s := p.Solution(p.Guess)
		if p.Kind != kind || p.Length != 71 || s.Fitness != 552 || scoreOf(p, p.Guess).Objective != -552 || !slices.Equal(s.Values[:3], []float64{0, 2, 1}) {
			t.Errorf("kind %v: got %+v", p.Kind, s)
		}
	}
}

func TestSlacksAndTheirLabels(t *testing.T) {
	d := definition(t, "var x[3]=0:9; min 0; if 0 ≤ x[0]+1 <= 1.5; if x[1:] >= x[:-1]; if  x[0] = 1.25; guess x=1,5,3")
	d.Tolerance = 0.125
	instance, p := defined(t, d, run.Double)
	s := p.Solution(p.Guess)
	if !slices.Equal(instance.Constraints, []string{"0 ≤ x[0]+1", "x[0]+1 <= 1.5", "x[1:] >= x[:-1] [0]", "x[1:] >= x[:-1] [1]", "x[0] = 1.25"}) ||
		!slices.Equal(s.Slacks, []float64{2, -0.5, 4, -2, -0.125}) || s.Violation != 2.625 {
		t.Errorf("got %q, %+v", instance.Constraints, s)
	}
}

func TestStrictConstraintsFailAtEquality(t *testing.T) {
	for constraint, holds := range map[string]bool{"x < 1": false, "x > 1": false, "x - 1 > 0": false, "c > 2": false, "x <= 1": true, "x == 1": true, "x > 0.999": true} {
		for _, arithmetic := range []run.Math{run.Double, run.IEEE, run.Fast} {
			_, p := defined(t, definition(t, "var x=0:2; var c=2; min x; guess x=1; if "+constraint), arithmetic)
			if s, score := p.Solution(p.Guess), scoreOf(p, p.Guess); (s.Violation == 0) != holds || (s.Slacks[0] >= 0) != holds || (score.Violation == 0) != holds {
				t.Errorf("%s in %v: got %+v and %v", constraint, arithmetic, s, score)
			}
		}
	}
}

func TestWhatIsNotFiniteRanksLast(t *testing.T) {
	for _, text := range []string{"min min(1/x)", "min max(-1/x)", "min atan(prod(1/x))", "min 1; if 1/x >= 0", "min 1; if sqrt(x[0] - 1) <= 5", "min 1; max log(x[0])"} {
		for _, arithmetic := range []run.Math{run.Double, run.Fast} {
			_, p := defined(t, definition(t, "var x[2]=0:1; "+text), arithmetic)
			if score := scoreOf(p, genomeWith(p, 0, 1)); score != genetic.Worst() {
				t.Errorf("%s in %v: got %v", text, arithmetic, score)
			}
		}
	}
}

func TestSeveralObjectivesKeepTheirSigns(t *testing.T) {
	_, p := defined(t, definition(t, "var x[2]=0:9; max sum(x); min sum(x); max x[0] - 2"), run.Fast)
	g := genomeWith(p, 2, 3)
	score, s := scoreOf(p, g), p.Solution(g)
	if !slices.Equal(p.Maximized, []bool{true, false, true}) || score.Objective != -5 || !slices.Equal(genetic.ObjectivesOf(g, 3), []float64{-5, 5, 0}) ||
		s.Fitness != 5 || !slices.Equal(s.Objectives, []float64{5, 5, 0}) || math.Signbit(s.Objectives[2]) {
		t.Errorf("got %v, %v, %+v", score, genetic.ObjectivesOf(g, 3), s)
	}
}

func TestDefinitionErrors(t *testing.T) {
	for text, want := range map[string]string{
		"var x=0:1":                              "there is no objective",
		"var x=1; min x":                         "nothing is free to vary",
		"min x":                                  `--minimize "x": position 1: unknown name "x"`,
		"var x=0:1; max x +":                     `--maximize "x +": position 4: the formula ends too soon`,
		"var x=0:1; min x; if x":                 `--constraint "x": position 2: a constraint needs a comparison`,
		"var x=0:1; var x=0:2; min x":            "--var x: --var has already given that name",
		"var x=0:1; set x=1; min x":              "--set x: --var has already given that name",
		"var sum=0:1; min sum":                   "--var sum: sum already has a meaning",
		"var x=0:1e200; min x":                   "--var x: its bounds must lie within",
		"var x[4194304]=0:1; var y=0:1; min y":   "more than 4194304 variables",
		"var x=0:1; min x; set a":                `--set "a": write feed=12.3`,
		"var x=0:1; min x*a; set a=1.2.3":        `"1.2.3" is not a number`,
		"var speed=0:1; min speed; set sped=1":   "--set sped: no expression or model uses that name; did you mean speed?",
		"var x=0:1; min x*feed; set fed=1":       "did you mean fed?",
		"var x=0:1; min x; guess x=2":            `--guess "x=2": 2 is outside the bounds of x`,
		"var x=0:1; min x; guess X=1":            "did you mean x?",
		"var x=0:1; min x; guess x=1; guess x=0": "guessed twice",
		"var x=1,3; min x; guess x=2":            "not in the list of x; choose from 1 3",
		"var x=1:3:int; min x; guess x=1.6":      "x is an integer; use 2",
		"var x[3]=0:1; min x[0]; guess x=0,1":    "it has 2 values, and x holds 3",
	} {
		_, err := Define(definition(t, text))
		if _, hasPlace := errors.AsType[*formulas.Error](err); err == nil || !strings.Contains(err.Error(), want) || hasPlace != strings.Contains(err.Error(), "position") {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestBoundsThatNeedFloat64(t *testing.T) {
	for _, variable := range []string{"x=0:1e31", "x=0:9000000:int", "x=1e-40:1:log", "x=0.1:0.100000000001"} {
		instance, _ := defined(t, definition(t, "min x; var "+variable), run.Double)
		if _, err := genetic.Open(instance.Problem, run.Fast); err == nil || !strings.Contains(err.Error(), "--math double") {
			t.Errorf("%s: got %v", variable, err)
		}
	}
}

func TestUnusedVariableIsAWarning(t *testing.T) {
	instance, _ := defined(t, definition(t, "var lambda=0:1; var and=0:1; var y=0:1; min lambda; if and > 0"), run.Double)
	if len(instance.Warnings) != 1 || !strings.Contains(instance.Warnings[0].Message, "variable y") {
		t.Errorf("got %v", instance.Warnings)
	}
}

func TestHashCoversTheDefinition(t *testing.T) {
	hashOf := func(d Definition) string {
		instance, _ := defined(t, d, run.Double)
		return genetic.HashOf(instance.Problem)
	}
	seen := map[string]string{}
	for _, text := range []string{
		"var x=1:2; min x", "var x=1:3; min x", "var x=1:2:int; min x", "var x=1:2:log; min x", "var x=1,2; min x", "var x=1:2; max x",
		"var x=1:2; min x; if x > 1", "var x=1:2; min x; guess x=1", "var x=1:2; min x*a; set a=1", "var x=1:2; min x*a; set a=2",
		"model m=plant; min m", "model m=acid; min m",
	} {
		hash := hashOf(definition(t, text))
		if seen[hash] != "" || hash != hashOf(definition(t, text)) {
			t.Errorf("%s: the hash varies, or is that of %q", text, seen[hash])
		}
		seen[hash] = text
	}
	withCommand := func(c Command) string {
		d := definition(t, "var x=0:1")
		d.Command = &c
		return hashOf(d)
	}
	if plain := withCommand(Command{Line: "a"}); plain != withCommand(Command{Line: "a", Jobs: 4, Timeout: 1, Log: "log"}) || plain == withCommand(Command{Line: "b"}) {
		t.Error("a command's hash must follow its line alone")
	}
}

func BenchmarkExpressions(b *testing.B) {
	for _, arithmetic := range []run.Math{run.Fast, run.Double} {
		measure := func(name string, instance *Instance, err error) {
			if err != nil {
				b.Fatal(err)
			}
			p, _ := genetic.Open(instance.Problem, arithmetic)
			b.Run(name+"/"+arithmetic.String(), func(b *testing.B) {
				genomes, scores, score := randomPoints(p, 64), make([]genetic.Score, 64), p.NewScorer()
				for b.Loop() {
					score(genomes, scores)
				}
				b.ReportMetric(float64(b.Elapsed())/float64(64*b.N), "ns/genome")
				b.ReportMetric(float64(p.ScoreCost), "cost")
			})
		}
		instance, err := New("rastrigin", Options{Size: 100})
		measure("built-in", instance, err)
		instance, err = Define(definition(b, "var x[100]=-5.12:5.12; min sum(x^2 + 10 - 10*cos(2*pi*x))"))
		measure("rastrigin", instance, err)
		instance, err = Define(definition(b, "var x=-5:5; var y=-5:5; min (x-1)^2 + 100*(y-x^2)^2"))
		measure("pair", instance, err)
		for _, name := range []string{"zdt1", "rotated-ellipsoid"} {
			instance, err = New(name, Options{})
			measure(name, instance, err)
		}
	}
}
