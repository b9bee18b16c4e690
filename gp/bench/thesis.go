package bench

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/gpreg/gpreg/gp/internal/backend"
	"github.com/gpreg/gpreg/gpukernels"
	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/run"
)

// point is one setting of an experiment in chapter 7 of Maitre's thesis.
type point struct {
	label string
	scoring
	rows, trees int
	isIEEE      bool // whatever the user's choice of maths
}

// sweep is an experiment that varies one thing.
type sweep []point

const thesisLevels, thesisTrees, thesisRows = 7, 4096, 1024

func thesisPoint(label string, s scoring) point {
	return point{label: label, scoring: s, rows: thesisRows, trees: thesisTrees}
}

func byRows() (s sweep) {
	for _, rows := range []int{8, 32, 128, 1024, 8192} {
		s = append(s, point{label: fmt.Sprint(rows), scoring: trig, rows: rows, trees: 60_000})
	}
	return s
}

func byDepth() (s sweep) {
	for _, levels := range []int{3, 5, 7, 9} {
		s = append(s, thesisPoint(fmt.Sprint(levels), scoring{ops: trig.ops, levels: levels}))
	}
	return s
}

func byOperators() sweep {
	return sweep{
		thesisPoint("arith", scoring{ops: arith.ops, levels: thesisLevels}),
		{label: "trig-ieee", scoring: trig, rows: thesisRows, trees: thesisTrees, isIEEE: true},
		thesisPoint("trig", trig),
		thesisPoint("trig-grown", scoring{ops: trig.ops, levels: thesisLevels, isGrown: true}),
	}
}

func byPopulation() (s sweep) {
	for _, trees := range []int{256, 1024, 4096, 16_384, 65_536} {
		s = append(s, point{label: fmt.Sprint(trees), scoring: trig, rows: 32, trees: trees})
	}
	return s
}

// contender is one way of scoring.
type contender struct {
	label   string
	backend *backend.Backend
	load    func(batch.Rows) (batch.Sample, error)
	trees   int
}

// measure compares the device with one core. As in the thesis, a speed-up counts the transfers.
func (p point) measure(ctx context.Context, name string, b *backend.Backend, d time.Duration) (results []Result, err error) {
	if p.isIEEE {
		if b, err = backend.Open(b.Device, run.IEEE, b.Threads, true); err != nil {
			return nil, err
		}
		defer func() { err = errors.Join(err, b.Close()) }()
	}
	core, err := backend.Open(run.Device{Kind: run.CPU}, b.Math, 1, false)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, core.Close()) }()

	// The rate of a CPU does not grow with the batch.
	contenders, trees := []contender{{"one-core", core, core.Load, min(p.trees, cpuTrees)}}, min(p.trees, cpuTrees)
	if b.OnCard() {
		trees = p.trees
	}
	if card, ok := b.Evaluator.(gpukernels.Evaluator); ok {
		for _, warps := range []int{1, 4} {
			load := func(rows batch.Rows) (batch.Sample, error) { return card.LoadByBlock(rows, warps) }
			contenders = append(contenders, contender{fmt.Sprint("block-", 32*warps), b, load, trees})
		}
	}
	for _, c := range append(contenders, contender{"gpreg", b, b.Load, trees}) {
		result, err := p.time(ctx, c, p.rows, d)
		if err != nil {
			return results, err
		}
		results = append(results, result.of(name+"/"+c.label, p.rows, c.backend))
		last := &results[len(results)-1]
		last.Population, last.Baseline = c.trees, results[0].Workload
		last.SpeedUp = last.GPopsWithTransfers / results[0].GPopsWithTransfers
	}
	return results, nil
}
