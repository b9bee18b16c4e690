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

// hooks are the functions of a genetic.Problem that call the C file.
type hooks struct {
	*Program
	search, exact *pool // the same pool if the search is in float64
	problem       *genetic.Problem
	size, padded  int         // the bytes of a genome's genes, and of their place in an item
	isTried       atomic.Bool // whether the CPU has been asked for a score
}

// Problem returns the file's problem in an arithmetic, with bounds that it can hold. It starts no worker.
func (p *Program) Problem(arithmetic run.Math, low, high []float64) (*genetic.Problem, error) {
	isDouble := arithmetic == run.Double
	h := &hooks{Program: p, exact: p.newPool(p.exact, true, low, high)}
	h.search = h.exact
	if !isDouble {
		built, err := p.single()
		if err != nil {
			return nil, err
		}
		h.search = p.newPool(built, false, low, high)
	}
	problem := &genetic.Problem{
		Kind: p.Kind, Length: p.Length, Math: arithmetic, Low: low, High: high, Integers: p.Integers,
		Maximize: p.Maximize, Goal: math.Inf(-1), Card: p.card(isDouble),
		Evaluate: h.evaluate, Solution: h.solution, Failures: h.search.failures, Close: h.close,
		// This is a guess, since a timing would let one seed choose different devices.
		ScoreCost: 200 + 20*p.Length + 2*len(p.Cells),
	}
	h.problem, h.size = problem, int(problem.GeneBytes())
	h.padded = wholeWords(h.size)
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

func wholeWords(bytes int) int { return (bytes + 7) &^ 7 }

func putRNG(item []byte, rng genetic.RNG) {
	binary.NativeEndian.PutUint32(item, rng.Counter)
	binary.NativeEndian.PutUint32(item[4:], rng.Key)
}

func (h *hooks) evaluate(ctx context.Context, genomes []genetic.Genome, scores []genetic.Score) error {
	h.isTried.Store(true)
	for i := 0; i < len(genomes) && h.Objectives > 1; i++ {
		for k := range h.Objectives {
			genetic.ObjectivesOf(genomes[i], h.Objectives)[k] = math.Inf(1)
		}
	}
	size, padded := h.size, h.padded
	return h.search.run(ctx, batch{scoring, len(genomes), padded, 8 * (1 + h.Objectives),
		func(i int, item []byte) { copy(item, genomes[i][:size]) },
		func(i int, item []byte) {
			numbers := genetic.View[float64](item)
			scores[i] = genetic.Score{Objective: numbers[1], Violation: numbers[0]}
			if h.Objectives > 1 {
				copy(genetic.ObjectivesOf(genomes[i], h.Objectives), numbers[1:])
			}
		}})
}

func (h *hooks) change(t task) func(context.Context, []genetic.Individual) error {
	size, padded := h.size, h.padded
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
	size, padded := h.size, h.padded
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
	if h.isTried.Load() && !h.search.tally(scoring, 0, nil).hasSucceeded {
		// The search has ended with no score, so this genome too may hang.
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, process.Grace)
		defer cancel()
	}
	padded := wholeWords(len(genes))
	put := func(_ int, item []byte) { copy(item, genes) }
	numbers := slices.Repeat([]float64{math.NaN()}, 1+h.Objectives+h.Constraints)
	isScored := false
	// A failure is reported in the notes, and leaves the numbers NaN.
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
	s.SetScores(objectives, numbers[0])
	for _, excess := range numbers[1+h.Objectives:] {
		s.Slacks = append(s.Slacks, 0-excess)
	}
	return s
}

// spell returns a genome in the problem's terms, and its genes as the build in float64 takes them.
func (h *hooks) spell(g genetic.Genome) (s genetic.Solution, genes []byte) {
	genes = g[:h.size]
	switch h.Kind {
	case genetic.Bits:
		s.Bits = genetic.SpellBits(g, h.Length)
	case genetic.Permutation:
		for _, item := range genetic.View[int32](genes) {
			s.Tour = append(s.Tour, int(item))
		}
	default:
		s.Values = h.problem.Genes(g)
		genes = genetic.Bytes(s.Values)
	}
	return s, genes
}

func (h *hooks) close(context.Context) error {
	h.search.close()
	h.exact.close()
	return nil
}
