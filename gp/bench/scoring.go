package bench

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/gpreg/gpreg/gp/internal/backend"
	"github.com/gpreg/gpreg/gpukernels"
	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/rpn"
	"github.com/gpreg/gpreg/tree"
)

// scoring is a workload that scores one batch of trees again and again.
type scoring struct {
	ops     tree.OpSet
	levels  int
	isGrown bool // its branches end at random
}

var (
	arith = scoring{ops: tree.NewOpSet(tree.Add, tree.Sub, tree.Mul, tree.Div), levels: 6}
	trig  = scoring{ops: arith.ops | tree.NewOpSet(tree.Sin, tree.Cos, tree.Log, tree.Exp), levels: 7}
)

const (
	cpuTrees, cardTrees = 4096, 65_536
	scoringVariables    = 8
)

func uniformColumns(rng *rand.Rand, count, rows int, low, high float64) [][]float64 {
	columns := make([][]float64, count)
	for j := range columns {
		columns[j] = make([]float64, rows)
		for i := range rows {
			columns[j][i] = low + (high-low)*rng.Float64()
		}
	}
	return columns
}

func (w scoring) measure(ctx context.Context, b *backend.Backend, rows int, duration time.Duration) (Result, error) {
	count := cpuTrees
	if b.OnCard() {
		count = cardTrees
	}
	return w.time(ctx, contender{backend: b, load: b.Load, trees: count}, rows, duration)
}

func (w scoring) time(ctx context.Context, c contender, rows int, duration time.Duration) (Result, error) {
	rng, count := rand.New(rand.NewPCG(1, 1)), c.trees
	breeder := tree.NewBreeder(tree.Shape{Ops: w.ops, Variables: scoringVariables, ConstantShare: 0.25, Low: 1, High: 5})
	create := breeder.Full
	if w.isGrown {
		create = breeder.Grow
	}
	var compiler rpn.Compiler
	var programs batch.Programs
	var t tree.Tree
	work := 0.0
	for range count {
		t = create(t[:0], rng, w.levels)
		compiler.Append(&programs, t)
		work += float64(len(t)) * float64(rows)
	}

	columns := uniformColumns(rng, scoringVariables+1, rows, 1, 5)
	sample, err := c.load(batch.Rows{Variables: columns[1:], Target: columns[0]})
	if err != nil {
		return Result{}, err
	}
	defer sample.Release()
	scores := make([]batch.Score, count)
	score := func() error { return sample.Loss(ctx, &programs, batch.Unscaled, scores) }
	if err := score(); err != nil { // loads the kernel and sizes the buffers
		return Result{}, err
	}

	var times float64
	var elapsed, computing time.Duration
	timed := func() (err error) {
		times, elapsed, err = repeat(duration, score)
		return err
	}
	if card, ok := c.backend.Evaluator.(gpukernels.Evaluator); ok {
		computing, err = card.KernelTime(timed)
	} else {
		err = timed()
		computing = elapsed
	}
	return Result{
		GPops:              times * work / computing.Seconds(),
		GPopsWithTransfers: times * work / elapsed.Seconds(),
		TreesPerSecond:     times * float64(count) / elapsed.Seconds(),
	}, err
}
