package cfile

import (
	"context"
	"encoding/binary"
	"math"
	"slices"
	"sync/atomic"

	"github.com/gpreg/gpreg/ga/internal/process"
	"github.com/gpreg/gpreg/internal/genetic"
	"github.com/gpreg/gpreg/internal/run"
)

const rngBytes = 8

// hooks are a problem's calls of its file.
type hooks struct {
	*Program
	search, exact *pool // which are one in float64
	isDouble      bool
	isTried       atomic.Bool // whether the CPU has been asked for a score
}

// Problem returns the file's problem in an arithmetic, with bounds that it can hold. It starts no worker.
func (p *Program) Problem(arithmetic run.Math, low, high []float64) (*genetic.Problem, error) {
	h := &hooks{Program: p, exact: p.newPool(p.exact, true, [][]float64{low, high}), isDouble: arithmetic == run.Double}
	if h.search = h.exact; !h.isDouble {
		built, err := p.single()
		if err != nil {
			return nil, err
		}
		h.search = p.newPool(built, false, [][]float64{low, high})
	}
	problem := &genetic.Problem{
		Kind: p.Kind, Length: p.Length, Math: arithmetic, Low: low, High: high, Integers: p.Integers,
		Maximize: p.Maximize, Goal: math.Inf(-1),
		Evaluate: h.evaluate, Solution: h.solution, Failures: h.search.failures, Close: h.close, Card: p.card(h.isDouble),
		// A guess, since a timing would let one seed choose different devices.
		ScoreCost: 200 + 20*p.Length + 2*len(p.Cells),
	}
	if p.Objectives > 1 {
		problem.Maximized = slices.Repeat([]bool{p.Maximize}, p.Objectives)
	}
	if p.hasInitialize {
		problem.Own.Initialise = h.change(initialising)
	}
	if p.hasMutate {
		problem.Own.Mutate = h.change(mutating)
	}
	if p.hasCrossover {
		problem.Own.Cross = h.cross
	}
	return problem, nil
}

// geneBytes returns the size of a genome's genes, and of their place in an item.
func (s *Shape) geneBytes(isDouble bool) (size, padded int) {
	problem := genetic.Problem{Kind: s.Kind, Length: s.Length}
	if isDouble {
		problem.Math = run.Double
	}
	size = int(problem.GeneBytes())
	return size, (size + 7) &^ 7
}

func putRNG(item []byte, rng genetic.RNG) {
	binary.NativeEndian.PutUint32(item, rng.Counter)
	binary.NativeEndian.PutUint32(item[4:], rng.Key)
}

func (h *hooks) evaluate(ctx context.Context, genomes []genetic.Genome, scores []genetic.Score) error {
	h.isTried.Store(true)
	if h.Objectives > 1 {
		for _, g := range genomes {
			for i := range h.Objectives {
				genetic.ObjectivesOf(g, h.Objectives)[i] = math.Inf(1)
			}
		}
	}
	size, padded := h.geneBytes(h.isDouble)
	return h.search.run(ctx, batch{scoring, len(genomes), padded, 8 * (1 + h.Objectives),
		func(i int, item []byte) { copy(item, genomes[i][:size]) },
		func(i int, item []byte) {
			numbers := genetic.View[float64](item)
			if scores[i] = (genetic.Score{Objective: numbers[1], Violation: numbers[0]}); h.Objectives > 1 {
				copy(genetic.ObjectivesOf(genomes[i], h.Objectives), numbers[1:])
			}
		}})
}

func (h *hooks) change(t task) func(context.Context, []genetic.Individual) error {
	size, padded := h.geneBytes(h.isDouble)
	return func(ctx context.Context, individuals []genetic.Individual) error {
		return h.search.run(ctx, batch{t, len(individuals), padded + rngBytes, padded,
			func(i int, item []byte) {
				copy(item, individuals[i].Genome[:size])
				putRNG(item[padded:], individuals[i].RNG)
			},
			func(i int, item []byte) { copy(individuals[i].Genome[:size], item) }})
	}
}

func (h *hooks) cross(ctx context.Context, families []genetic.Family) error {
	size, padded := h.geneBytes(h.isDouble)
	return h.search.run(ctx, batch{crossing, len(families), 2*padded + rngBytes, 2 * padded,
		func(i int, item []byte) {
			copy(item, families[i].Parents[0][:size])
			copy(item[padded:], families[i].Parents[1][:size])
			putRNG(item[2*padded:], families[i].RNG)
		},
		func(i int, item []byte) {
			copy(families[i].Children[0][:size], item)
			copy(families[i].Children[1][:size], item[padded:])
		}})
}

// solution has a fitness of NaN if the file fails on the genome.
func (h *hooks) solution(g genetic.Genome) genetic.Solution {
	s, genes := h.spell(g)
	ctx := context.Background()
	if h.isTried.Load() && !h.search.tally(scoring, 0, false).hasSucceeded {
		// The search has ended with no score, so this genome too may hang.
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, process.Grace)
		defer cancel()
	}
	_, padded := h.geneBytes(true)
	put := func(_ int, item []byte) { copy(item, genes) }
	numbers := slices.Repeat([]float64{math.NaN()}, 1+h.Objectives+h.Constraints)
	isScored := false
	// The notes tell of any failure.
	_ = h.exact.run(ctx, batch{assessing, 1, padded, 8 * len(numbers), put, func(_ int, item []byte) {
		isScored = copy(numbers, genetic.View[float64](item)) > 0
	}})
	if h.hasPrint && isScored {
		_ = h.exact.run(ctx, batch{printing, 1, padded, 0, put, func(_ int, text []byte) { s.Text = string(text) }})
	}

	objectives := numbers[1:][:h.Objectives]
	for i := range objectives {
		if h.Maximize {
			objectives[i] = -objectives[i]
		}
	}
	if s.Fitness = objectives[0]; h.Objectives > 1 {
		s.Objectives = objectives
	}
	for _, excess := range numbers[1+h.Objectives:] {
		s.Slacks = append(s.Slacks, 0-excess)
	}
	if s.Violation = numbers[0]; math.IsNaN(s.Violation) {
		s.Violation = math.Inf(1)
	}
	return s
}

// spell also returns the genes as the build in float64 takes them.
func (h *hooks) spell(g genetic.Genome) (s genetic.Solution, genes []byte) {
	size, _ := h.geneBytes(h.isDouble)
	switch genes = g[:size]; h.Kind {
	case genetic.Bits:
		digits := make([]byte, h.Length)
		for i := range digits {
			digits[i] = '0' + g[i/8]>>(i%8)&1
		}
		s.Bits = string(digits)
	case genetic.Permutation:
		for _, item := range genetic.View[int32](genes) {
			s.Tour = append(s.Tour, int(item))
		}
	default:
		s.Values = make([]float64, h.Length)
		for i := range s.Values {
			// Adding leaves out minus zero.
			if h.isDouble {
				s.Values[i] += genetic.View[float64](g)[i]
			} else {
				s.Values[i] += float64(genetic.View[float32](g)[i])
			}
		}
		genes = appendReals(nil, s.Values, true)
	}
	return s, genes
}

func (h *hooks) close(context.Context) error {
	h.search.close()
	h.exact.close()
	return nil
}
