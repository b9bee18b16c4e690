package gabench

import (
	"context"

	"github.com/gpreg/gpreg/ga/problems"
	"github.com/gpreg/gpreg/internal/genetic"
	"github.com/gpreg/gpreg/internal/run"
)

const bitsPerByte = 8

// inBytes is OneMax as an array of booleans holds it: each gene is the low bit of a byte, and
// is read by itself. The engines see a string of bits eight times as long, so a flip hits a gene
// one time in eight, and the same search needs eight times the rate of one-bit mutation.
// gpukernels/cuda/evolve_bytes.cu is its twin.
func inBytes(genes int) builder {
	count := func(genome genetic.Genome) (ones int) {
		for _, gene := range genome[:genes] {
			ones += int(gene & 1)
		}
		return ones
	}
	score := func(genomes []genetic.Genome, scores []genetic.Score) {
		for i, genome := range genomes {
			scores[i] = genetic.Score{Objective: -float64(count(genome))}
		}
	}
	spell := func(genome genetic.Genome) genetic.Solution {
		text := make([]byte, genes)
		for i := range text {
			text[i] = '0' + genome[i]&1
		}
		return genetic.Solution{Fitness: float64(count(genome)), Bits: string(text)}
	}
	handle := genetic.NewHandle(run.Fast, func(math run.Math) (*genetic.Problem, error) {
		return &genetic.Problem{
			Kind: genetic.Bits, Length: bitsPerByte * genes, Math: math, Maximize: true, Goal: -float64(genes),
			NewScorer: func() genetic.Scorer { return score }, ScoreCost: genes / 2, Solution: spell,
			Card: genetic.Card{Module: "evolve_bytes"},
		}, nil
	})
	return func(context.Context) (*problems.Instance, error) {
		return &problems.Instance{Problem: handle, Size: genes}, nil
	}
}
