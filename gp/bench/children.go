package bench

import (
	"context"
	"math"
	"math/rand/v2"
	"time"

	"github.com/gpreg/gpreg/gp"
	"github.com/gpreg/gpreg/gp/internal/backend"
	"github.com/gpreg/gpreg/gp/internal/guided"
	"github.com/gpreg/gpreg/gp/internal/problem"
)

// breeding is a workload that counts the children of the guided engine on the table that it returns.
type breeding func(rng *rand.Rand, rows int) (features [][]float64, target []float64)

// The first generations are small, and do not yet evolve the archive.
const breedingWarmUp = 3

// lawTable is exact, but nested deeply enough to keep a search busy.
func lawTable(rng *rand.Rand, rows int) (features [][]float64, target []float64) {
	features, target = uniformColumns(rng, 5, rows, 1, 3), make([]float64, rows)
	for i := range target {
		a, b, c, d, e := features[0][i], features[1][i], features[2][i], features[3][i], features[4][i]
		target[i] = a*math.Exp(-b/(c+d*e))*math.Cos(d*math.Sqrt(a+c*c)/e) + math.Log(1+b*e/a)/(c+math.Sin(a*d)/2)
	}
	return features, target
}

// processTable imitates a plant's log: sensors in different units follow a few
// hidden causes, so they are correlated and no formula of them is exact.
func processTable(rng *rand.Rand, rows int) (features [][]float64, target []float64) {
	const sensors, causeCount = 25, 6
	causes := uniformColumns(rng, causeCount, rows, -1, 1)
	features, target = make([][]float64, sensors), make([]float64, rows)
	for j := range features {
		main, side, unit := causes[j%causeCount], causes[rng.IntN(causeCount)], math.Pow10(j%3)
		features[j] = make([]float64, rows)
		for i := range rows {
			features[j][i] = unit * (3 + main[i] + 0.4*side[i] + 0.1*rng.NormFloat64())
		}
	}
	for i := range target {
		feed, heat, reflux, pressure := causes[0][i], causes[1][i], causes[2][i], causes[3][i]
		target[i] = 50 + 12*math.Exp(heat)/(2+feed) + 8*math.Tanh(2*reflux)*pressure + 3*causes[4][i] + rng.NormFloat64()
	}
	return features, target
}

func (w breeding) measure(ctx context.Context, b *backend.Backend, rows int, duration time.Duration) (Result, error) {
	features, target := w(rand.New(rand.NewPCG(1, 1)), rows)
	p := problem.New(features, target, gp.DefaultOperators(), gp.DefaultMaxSize)
	search, err := guided.New(p, b, guided.Settings{Seed: 1, RowSeed: 1})
	if err != nil {
		return Result{}, err
	}
	defer search.Close()
	if err := warmUp(ctx, search, breedingWarmUp); err != nil {
		return Result{}, err
	}

	before := search.Status().Evaluations
	_, elapsed, err := repeat(duration, func() error { return search.Step(ctx) })
	children := float64(search.Status().Evaluations - before)
	return Result{GPops: math.NaN(), GPopsWithTransfers: math.NaN(), TreesPerSecond: children / elapsed.Seconds()}, err
}
