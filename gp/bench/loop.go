package bench

import (
	"context"
	"math"
	"math/rand/v2"
	"time"

	"github.com/gpreg/gpreg/gp/internal/backend"
	"github.com/gpreg/gpreg/gp/internal/classic"
	"github.com/gpreg/gpreg/gp/internal/problem"
)

const (
	loopPopulation = 100_000
	loopMaxNodes   = 64
	// The trees start small, and take a few generations to reach their usual size.
	loopWarmUp = 8
)

// measureLoop times whole generations: selection, breeding, compiling, copies and scoring.
func measureLoop(ctx context.Context, b *backend.Backend, rows int, duration time.Duration) (Result, error) {
	features, target := uniformColumns(rand.New(rand.NewPCG(1, 1)), 2, rows, -5, 5), make([]float64, rows)
	for i := range target {
		target[i] = 1/(1+math.Pow(features[0][i], -4)) + 1/(1+math.Pow(features[1][i], -4))
	}
	p := problem.New(features, target, trig.ops, loopMaxNodes+classic.LineSize)
	search, err := classic.New(p, b, classic.Settings{Population: loopPopulation, Seed: 1})
	if err != nil {
		return Result{}, err
	}
	defer search.Close()
	if err := warmUp(ctx, search, loopWarmUp); err != nil {
		return Result{}, err
	}

	search.Nodes = 0
	generations, elapsed, err := repeat(duration, func() error { return search.Step(ctx) })
	rate := float64(search.Nodes) * float64(rows) / elapsed.Seconds()
	trees := generations * loopPopulation / elapsed.Seconds()
	return Result{GPops: rate, GPopsWithTransfers: rate, TreesPerSecond: trees}, err
}
