//go:build cuda && linux

package backend

import (
	"context"
	"math"
	"os"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/gpreg/gpreg/gp/internal/simulated"
	"github.com/gpreg/gpreg/gpukernels"
	"github.com/gpreg/gpreg/internal/dynamics"
	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/tree"
)

var firstCard = run.Device{Kind: run.CUDA}

func needCard(t *testing.T) {
	if _, err := gpukernels.Cards(); err != nil && os.Getenv("GPREG_REQUIRE_GPU") != "1" {
		t.Skip(err)
	}
}

func TestCardShooter(t *testing.T) {
	needCard(t)
	checkShooter(t, firstCard)
}

// shuffled moves a reference's variables, so that the states are out of order and among unused ones.
func shuffled(r *dynamics.Reference, shots []dynamics.Shot) {
	last := 2 * len(r.Points)
	points := make([][]float64, last+1)
	for j, x := range r.Points {
		points[last-2*j] = x
	}
	r.Points = points
	for k, j := range r.States {
		r.States[k] = last - 2*j
	}
	for _, shot := range shots {
		for _, rate := range shot.Rates {
			for i, node := range rate {
				if node.Op == tree.Var {
					rate[i].Index = uint16(last) - 2*node.Index
				}
			}
		}
	}
}

// Some candidates are so ill-conditioned that rounding decides where their steps lead, so a few may differ.
func TestCardShootsAsTheCPUDoes(t *testing.T) {
	needCard(t)
	const candidates = 24
	samplings := []simulated.Sampling{
		{Nodes: 93, Runs: 1, Noise: 0.02}, {Nodes: 47, Runs: 2, Noise: 0.05, Drift: 0.3, Gaps: 0.4},
		{Nodes: 31, Runs: 3, Noise: 0.01, Drift: 1},
	}
	for arithmetic, tolerance := range map[run.Math]float64{run.Fast: 1e-3, run.Double: 1e-6} {
		card, cpu := shooterSuite{open(t, firstCard, arithmetic).Shooter}, shooterSuite{open(t, run.Device{Kind: run.CPU}, arithmetic).Shooter}
		for i, law := range allLaws() {
			differences, random := 0, seeded(i)
			for _, sampling := range samplings {
				r, shots := law.Reference(sampling, random), law.Candidates(candidates, random)
				bar := cpu.fitted(t, r, law.Shot())[0].Nats
				for j := range candidates / 2 {
					shots[j].Cutoff = bar + 20
				}
				shuffled(r, shots)
				want := cpu.fitted(t, r, shots...)
				for j, got := range card.fitted(t, r, shots...) {
					if !floats.EqualApprox([]float64{got.Nats}, []float64{want[j].Nats}, tolerance) {
						differences++
						t.Logf("%v, law %d: got %v nats at %v, want %v at %v", arithmetic, i, got.Nats, got.Numbers, want[j].Nats, want[j].Numbers)
					}
				}
			}
			if differences > len(samplings)*candidates/8 {
				t.Errorf("%v, law %d: %d candidates differ", arithmetic, i, differences)
			}
		}
	}
}

// markingShooter gives every shot nats that no fit would.
type markingShooter struct{}

func (markingShooter) Shoot(_ context.Context, _ *dynamics.Reference, shots []dynamics.Shot) error {
	for i := range shots {
		shots[i].Nats = math.Inf(-1)
	}
	return nil
}

func TestCardLeavesOnlyLargeSystemsToTheCPU(t *testing.T) {
	needCard(t)
	b := open(t, firstCard, run.Fast)
	s := shooterSuite{b.Evaluator.(gpukernels.Evaluator).Shooter(b.Pool, markingShooter{})}
	check := func(law simulated.Law, nodes int, shots []dynamics.Shot, want ...bool) {
		var got []bool
		for _, shot := range s.fitted(t, law.Reference(simulated.Sampling{Nodes: nodes, Runs: 1, Noise: 0.01}, seeded(0)), shots...) {
			got = append(got, math.IsInf(shot.Nats, -1))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q on %d nodes: left %v, want %v", law.Rates, nodes, got, want)
		}
	}
	longer := func(terms int) dynamics.Shot {
		shot := ring(6, 2).Shot()
		for range terms {
			shot.Rates[0] = shot.Rates[0].PushVar(0).Push(tree.Add)
		}
		return shot
	}
	laws := allLaws()
	widest := laws[len(laws)-3]
	check(widest, 40, []dynamics.Shot{ring(6, 6).Shot(), widest.Shot(), longer(1500), longer(20), longer(3000)}, true, false, true, false, true)
	check(ring(7, 2), 40, []dynamics.Shot{ring(7, 2).Shot()}, true)
	check(laws[0], 10_000, []dynamics.Shot{laws[0].Shot()}, false)
	check(laws[0], 20_000, []dynamics.Shot{laws[0].Shot()}, true)
}
