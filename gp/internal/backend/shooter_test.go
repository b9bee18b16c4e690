package backend

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gpreg/gpreg/gp/internal/shooting"
	"github.com/gpreg/gpreg/gp/internal/simulated"
	"github.com/gpreg/gpreg/internal/dynamics"
	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/tree"
)

// shooterSuite is what every device's Shooter must pass.
type shooterSuite struct{ dynamics.Shooter }

func checkShooter(t *testing.T, device run.Device) {
	for _, arithmetic := range []run.Math{run.Fast, run.Double} {
		t.Run(arithmetic.String(), func(t *testing.T) {
			s := shooterSuite{open(t, device, arithmetic).Shooter}
			t.Run("constants", s.recoversConstants)
			t.Run("operators", s.differentiatesEveryOperator)
			t.Run("likelihood", s.matchesTheDenseLikelihood)
			t.Run("failures", s.givesFailuresNoValue)
			t.Run("limits", s.limitsSteps)
			t.Run("batches", s.ignoresTheBatch)
		})
	}
	t.Run("needs double", func(t *testing.T) {
		fast, double := shooterSuite{open(t, device, run.Fast).Shooter}, shooterSuite{open(t, device, run.Double).Shooter}
		law := simulated.Laws[2]
		r := law.Reference(simulated.Sampling{Nodes: 40, Runs: 1, Noise: 0.01}, seeded(6))
		rounded, want := fast.fitted(t, r, law.Shot()), double.fitted(t, r, law.Shot())
		r.NeedsDouble = true
		if got := fast.fitted(t, r, law.Shot()); !reflect.DeepEqual(got, want) || reflect.DeepEqual(rounded, want) {
			t.Errorf("got %v nats, want %v; float32 gives %v", got[0].Nats, want[0].Nats, rounded[0].Nats)
		}
	})
}

func TestCPUShooter(t *testing.T) { checkShooter(t, run.Device{Kind: run.CPU}) }

func open(t *testing.T, device run.Device, arithmetic run.Math) *Backend {
	b, err := Open(device, arithmetic, 2, false)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := b.Close(); err != nil {
			t.Error(err)
		}
	})
	return b
}

func seeded(seed int) *rand.Rand { return rand.New(rand.NewPCG(7, uint64(seed))) }

func cloned(shots []dynamics.Shot) []dynamics.Shot {
	shots = slices.Clone(shots)
	for i := range shots {
		shots[i].Numbers = slices.Clone(shots[i].Numbers)
	}
	return shots
}

// fitted leaves its arguments as they are.
func (s shooterSuite) fitted(t *testing.T, r *dynamics.Reference, shots ...dynamics.Shot) []dynamics.Shot {
	t.Helper()
	shots = cloned(shots)
	if err := s.Shoot(t.Context(), r, shots); err != nil {
		t.Fatal(err)
	}
	return shots
}

// ring is a law of any size, in which each state is driven by the next. It has so many terms in each rate.
func ring(states, terms int) simulated.Law {
	law := simulated.Law{Span: 12}
	for k := range states {
		all := []string{fmt.Sprintf("-0.%d X", 3+k%5), "0.9 u*cos(Y)", "0.5 sin(Y)", "-0.2 X^3", "0.4 u^2", "0.3 u^3"}
		names := strings.NewReplacer("X", fmt.Sprint("x", k+1), "Y", fmt.Sprint("x", (k+1)%states+1))
		rate := names.Replace(strings.Join(all[:terms], "; "))
		law.Rates, law.Start = append(law.Rates, rate), append(law.Start, 2-0.7*float64(k%6))
	}
	return law
}

// allLaws reach the most states and numbers that a card takes, and go beyond both.
func allLaws() []simulated.Law {
	widest := ring(6, 5)
	widest.Rates[0] += "; 0.3 u^3"
	return append(slices.Clone(simulated.Laws), ring(5, 3), widest, ring(6, 6), ring(7, 3))
}

func (s shooterSuite) checkRecovery(t *testing.T, law simulated.Law, sampling simulated.Sampling) {
	t.Helper()
	truth, start := law.Shot(), law.Shot()
	for j := range start.Numbers {
		start.Numbers[j] *= 1 + 0.06*float64(j%3) - 0.05
	}
	got := s.fitted(t, law.Reference(sampling, seeded(0)), start)[0]
	for j, want := range truth.Numbers {
		if !(math.Abs(got.Numbers[j]/want-1) < 0.005) {
			t.Fatalf("%q with %+v: got %v, want %v", law.Rates, sampling, got.Numbers, truth.Numbers)
		}
	}
}

func (s shooterSuite) recoversConstants(t *testing.T) {
	for _, law := range allLaws() {
		s.checkRecovery(t, law, simulated.Sampling{Nodes: 311, Runs: 1, Noise: 1e-4})
		s.checkRecovery(t, law, simulated.Sampling{Nodes: 200, Runs: 2, Noise: 1e-4, Drift: 1e-4, Gaps: 0.3})
	}
}

// A wrong derivative would leave the number inside an operator short of its true value.
func (s shooterSuite) differentiatesEveryOperator(t *testing.T) {
	special := map[tree.Op][]string{
		tree.Add: {"u*(0.4+x1)"}, tree.Sub: {"u*(0.4-x1)", "u*(x1-0.4)"}, tree.Mul: {"u*x1*x1"},
		tree.Div: {"u/(0.4+x1)", "x1/(1.4+u)"}, tree.Neg: {"exp(-(x1*u*0.7))"},
		tree.Pow: {"x1^(0.7*u)", "u*(0.4+x1)^1.5", "(1.6+u)^x1", "(u-0.4*x1)^3", "u*(0.4+x1)^-2"},
		tree.Min: {"min(0.9*x1, u)", "min(u, 0.9*x1)"}, tree.Max: {"max(0.9*x1, u)", "max(u, 0.9*x1)"},
		tree.Abs: {"abs(u-0.7*x1)"}, tree.Sqrt: {"u*sqrt(0.7+x1)"},
		// A jump within a step would spoil the integration, so these stay level. Their arguments' slopes are not finite.
		tree.Floor: {"u*floor(sqrt(x1-x1)+exp(exp(x1-x1)))"}, tree.Step: {"u*step(sqrt(x1-x1)+x1)"},
	}
	for _, op := range append(tree.AllOps().Ops(), tree.Neg) {
		shapes := special[op]
		if shapes == nil {
			shapes = []string{fmt.Sprintf("u*%v(0.7*x1)", op)}
		}
		for _, shape := range shapes {
			law := simulated.Law{Rates: []string{"-0.6 x1; 0.4 x1^0; 0.1 " + shape}, Start: []float64{1.2}, Span: 10}
			s.checkRecovery(t, law, simulated.Sampling{Nodes: 400, Runs: 1, Noise: 1e-5})
		}
	}
}

// The measurements of a linear system are jointly normal, and their covariance can be written down.
func (s shooterSuite) matchesTheDenseLikelihood(t *testing.T) {
	const nodes, decay = 70, 0.5
	law := simulated.Law{Rates: []string{fmt.Sprint(-decay, " x1")}, Start: []float64{3}, Span: 4}
	r := law.Reference(simulated.Sampling{Nodes: nodes, Runs: 1, Noise: 0.01, Drift: 0.05, Gaps: 0.2}, seeded(1))
	shrink, scoring := math.Exp(-decay*r.Steps[0]), r.Scoring[0]
	var measured []int
	var residuals, variances []float64
	for node, variance := 0, scoring.Prior; node < nodes; node++ {
		if r.Variances[node] > 0 {
			measured, residuals, variances = append(measured, node), append(residuals, r.Residuals[node]), append(variances, variance)
		}
		variance = shrink*shrink*variance + r.Disturbances[node]
	}
	covariance := mat.NewSymDense(len(measured), nil)
	for i, early := range measured {
		for j, late := range measured[i:] {
			covariance.SetSym(i, i+j, variances[i]*math.Pow(shrink, float64(late-early)))
		}
		covariance.SetSym(i, i, variances[i]+r.Variances[early])
	}
	var factors mat.Cholesky
	var solved mat.VecDense
	if !factors.Factorize(covariance) || factors.SolveVecTo(&solved, mat.NewVecDense(len(measured), residuals)) != nil {
		t.Fatal("the covariance is singular")
	}
	want := (factors.LogDet() + scoring.Count*math.Log(floats.Dot(solved.RawVector().Data, residuals)/scoring.Count)) / 2

	// The rate has no number to fit, and a constant to fold.
	factor := tree.Call(tree.Neg, tree.Call(tree.Div, tree.Constant(3*decay), tree.Constant(3)))
	got := s.fitted(t, r, dynamics.Shot{Rates: []tree.Tree{tree.Call(tree.Mul, factor, tree.Variable(1))}})[0]
	if !(math.Abs(got.Nats-want) < 1e-3) {
		t.Errorf("got %v nats, want %v", got.Nats, want)
	}
}

func (s shooterSuite) givesFailuresNoValue(t *testing.T) {
	law := simulated.Laws[1]
	r := law.Reference(simulated.Sampling{Nodes: 100, Runs: 1, Noise: 0.01}, seeded(2))
	for node := range r.Steps { // Nothing holds the second state back.
		r.Variances[2*node+1] = 0
	}
	r.Scoring[1].Count = 0
	for _, rates := range [][]string{
		{"1 log(x1-5)", "1 x2"}, {"1 x1/(x2-x2)", "1 x2"}, {"1 exp(900*x1)", "1 x2"}, {"NaN x1", "1 x2"},
		{"1 atan(exp(900*x1))", "1 x2"}, {"-1 x1", "2 x2"},
	} {
		shot := simulated.Law{Rates: rates}.Shot()
		got := s.fitted(t, r, shot, law.Shot())
		if !math.IsInf(got[0].Nats, 1) || !floats.Same(got[0].Numbers, shot.Numbers) || !(got[1].Nats < 0) {
			t.Errorf("%q: got %v nats at %v, and %v for the law", rates, got[0].Nats, got[0].Numbers, got[1].Nats)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := s.Shoot(ctx, r, []dynamics.Shot{law.Shot()}); !errors.Is(err, context.Canceled) {
		t.Errorf("after a cancel, got %v", err)
	}
}

// A cutoff that cannot be reached ends a fit after one step, which shows how far that went.
func (s shooterSuite) limitsSteps(t *testing.T) {
	law := simulated.Law{Rates: []string{"40 u"}, Start: []float64{0}, Span: 10}
	r := law.Reference(simulated.Sampling{Nodes: 50, Runs: 1, Noise: 1e-4}, seeded(3))
	for _, c := range []struct {
		move                dynamics.Move
		start, cutoff, want float64
	}{
		{dynamics.Linear, 2, -1e9, 40}, {dynamics.Ratio, 2, -1e9, 6}, {dynamics.Ratio, 1000, -1e9, 300},
		{dynamics.Ratio, 0, -1e9, 1}, {dynamics.Shift, 2, -1e9, 4}, {dynamics.Shift, 1000, -1e9, 499},
		{dynamics.Ratio, 2, 1e9, 40}, {dynamics.Ratio, 1e6, 1e9, 1e6 * math.Pow(dynamics.LeastRatio, dynamics.MostPasses-1)},
	} {
		shot := law.Shot()
		shot.Numbers[0], shot.Moves[0], shot.Cutoff = c.start, c.move, c.cutoff
		if got := s.fitted(t, r, shot)[0].Numbers[0]; !(math.Abs(got/c.want-1) < 1e-3) {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

// The batch takes a card more than one launch, and is fitted again in parts side by side.
func (s shooterSuite) ignoresTheBatch(t *testing.T) {
	const parts, size = 30, 35
	law, random := simulated.Laws[0], seeded(4)
	r, shots := law.Reference(simulated.Sampling{Nodes: 20, Runs: 1, Noise: 0.02}, random), law.Candidates(parts*size, random)
	whole := s.fitted(t, r, shots...)
	err := run.NewPool(8).Each(t.Context(), parts, func(i int) error { return s.Shoot(t.Context(), r, shots[i*size:][:size]) })
	if err = errors.Join(err, s.Shoot(t.Context(), r, nil)); err != nil || !reflect.DeepEqual(whole, shots) {
		t.Errorf("the results changed, or failed: %v", err)
	}
}

// failingShooter does its work, and then reports a fault.
type failingShooter struct{ dynamics.Shooter }

func (f failingShooter) Shoot(ctx context.Context, r *dynamics.Reference, shots []dynamics.Shot) error {
	return errors.Join(f.Shooter.Shoot(ctx, r, shots), errors.New("lost"))
}

func TestALostCardLeavesItsShotsToAnother(t *testing.T) {
	law, random, good := simulated.Laws[3], seeded(5), shooting.Shooter{Pool: run.NewPool(1)}
	r, shots := law.Reference(simulated.Sampling{Nodes: 40, Runs: 1, Noise: 0.02}, random), law.Candidates(20, random)
	several := &cards{Balancer: run.NewBalancer(2), shooters: []dynamics.Shooter{failingShooter{good}, good}}
	got, want := shooterSuite{several}.fitted(t, r, shots...), shooterSuite{good}.fitted(t, r, shots...)
	if !reflect.DeepEqual(got, want) || several.Failures()[0] == nil {
		t.Errorf("the results changed, or no card failed: %v", several.Failures())
	}
}
