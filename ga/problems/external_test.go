package problems

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/gpreg/gpreg/internal/genetic"
	"github.com/gpreg/gpreg/internal/run"
)

func evaluated(ctx context.Context, p *genetic.Problem, genomes ...genetic.Genome) ([]genetic.Score, error) {
	scores := slices.Repeat([]genetic.Score{genetic.Worst()}, len(genomes))
	return scores, p.Evaluate(ctx, genomes, scores)
}

func TestFunctionsOutputsAreUsedByName(t *testing.T) {
	errBroken := errors.New("broken")
	d := definition(t, "var x=0:9; var g=10; var n=1:3:int; max gain - n; min cost; if cost <= 3")
	d.Outputs, d.Function = []string{"gain", "cost"}, func(values, outputs []float64) error {
		if outputs[0], outputs[1] = values[0]*values[1], math.Sqrt(values[0]-1)*values[2]; values[0] == 9 {
			return errBroken
		}
		return nil
	}
	for _, arithmetic := range []run.Math{run.Double, run.Fast} {
		instance, p := defined(t, d, arithmetic)
		good, undefined := genomeWith(p, 2, 5), genomeWith(p, 2, 0)
		scores, err := evaluated(t.Context(), p, undefined, good, genomeWith(p, 2, 9), good)
		if !errors.Is(err, genetic.ErrFailing) || !errors.Is(err, errBroken) || !slices.Equal(genetic.ObjectivesOf(good, 2), []float64{-48, 4}) ||
			!slices.Equal(scores, []genetic.Score{genetic.Worst(), {Objective: -48, Violation: 1}, genetic.Worst(), genetic.Worst()}) {
			t.Errorf("got %v, %v", scores, err)
		}
		if s := p.Solution(good); !slices.Equal(s.Outputs, []float64{50, 4}) || s.Fitness != 48 || s.Slacks[0] != -1 || !math.IsNaN(p.Solution(undefined).Fitness) {
			t.Errorf("got %+v", s)
		}
		if p.Card.Refusal == nil || instance.Warnings != nil {
			t.Errorf("got %v and %v", p.Card.Refusal, instance.Warnings)
		}
	}
}

func TestFunctionIsNotCalledAfterItsContextEnds(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	d := definition(t, "var x=0:9")
	d.Outputs, d.Function = []string{"loss"}, func(values, outputs []float64) error {
		outputs[0] = values[0]
		cancel()
		return nil
	}
	_, p := defined(t, d, run.Double)
	if scores, err := evaluated(ctx, p, genomeWith(p, 3), genomeWith(p, 4)); !errors.Is(err, context.Canceled) || scores[0].Objective != 3 || scores[1] != genetic.Worst() {
		t.Errorf("got %v, %v", scores, err)
	}
}

func TestCommandIsSentNamesAndAskedForTheRest(t *testing.T) {
	d := definition(t, `var x[2]=0:1; var n=0:1e9:int; model m=soil; set mode=a"b; set w=1,0.5; set k=1e-9; min mean + m; if stress <= sum(w*x)`)
	d.Command = &Command{Line: "unused", Jobs: 3}
	o, instance, err := define(d)
	if err != nil {
		t.Fatal(err)
	}
	const want = `{"x":[0.25,1],"n":1000000000,"rain":1.5,"soil":"sand","mode":"a\"b","w":[1,0.5],"k":1e-09}`
	if got := o.encode([]float64{0.25, 1, 1e9, 1.5, 2}); got != want || !slices.Equal(instance.Outputs, []string{"mean", "stress", "m"}) {
		t.Errorf("got %s and %v", got, instance.Outputs)
	}
	p, _ := genetic.Open(instance.Problem, run.Double)
	if s := p.Solution(genomeWith(p)); !math.IsNaN(s.Fitness) || s.Violation == 0 || p.Log.Spent() != 0 || p.Advice.AtOnce != 3 {
		t.Errorf("a point that was never sent gave %+v", s)
	}
}
