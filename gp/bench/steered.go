package bench

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"time"

	"github.com/gpreg/gpreg/gp"
	"github.com/gpreg/gpreg/gp/internal/backend"
)

// steered is the noisy workload under another measure of error. It runs a whole fit, since the
// reweighting (IRLS) lies above the engine.
type steered struct {
	loss       string
	hasWeights bool
}

func (w steered) measure(ctx context.Context, b *backend.Backend, rows int, duration time.Duration) (Result, error) {
	rng, data := rand.New(rand.NewPCG(1, 1)), gp.Data{Loss: w.loss}
	data.Features, data.Target = processTable(rng, rows)
	if w.hasWeights {
		data.Weights = uniformColumns(rng, 1, rows, 0.5, 2)[0]
	}
	search, stop := context.WithCancel(ctx)
	defer stop()
	var first, last gp.Progress
	_, err := gp.Fit(search, data, gp.Options{
		Device: b.Device.String(), Math: b.Math.String(), Threads: b.Threads, Seed: 1,
		Limits: gp.Limits{Generations: math.MaxInt32},
		OnProgress: func(now gp.Progress) {
			last = now
			if first.Generations < breedingWarmUp {
				first = now
			} else if now.Elapsed-first.Elapsed >= duration {
				stop()
			}
		},
	})
	rate := float64(last.Evaluations-first.Evaluations) / (last.Elapsed - first.Elapsed).Seconds()
	return Result{GPops: math.NaN(), GPopsWithTransfers: math.NaN(), TreesPerSecond: rate}, cmp.Or(ctx.Err(), err)
}
