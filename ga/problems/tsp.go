package problems

import (
	"fmt"
	"math"
	"slices"

	"github.com/gpreg/gpreg/datasets"
	"github.com/gpreg/gpreg/ga/internal/tour"
	"github.com/gpreg/gpreg/internal/genetic"
)

var tsp = entry{
	Description: Description{Name: "tsp", Genome: "permutation",
		Summary: "the shortest round trip through the cities of a TSPLIB file"},
	flags: "input",
	build: func(o Options) (*Instance, error) {
		cities, err := datasets.ReadTSPLIB(o.InputName, o.Input)
		if err != nil {
			return nil, err
		}
		instance := fixed(travelling(cities))
		instance.Places = cities.Places
		return instance, nil
	},
}

func travelling(cities *datasets.Cities) genetic.Problem {
	n, m := cities.Count, tour.NewMap(cities.Count, cities.Distance)
	order := func(g genetic.Genome) []int32 { return genetic.View[int32](g)[:n] }
	length := func(g genetic.Genome) float64 { return float64(m.Length(order(g))) }
	p := genetic.Problem{
		Kind: genetic.Permutation, Length: n, Goal: math.Inf(-1), ScoreCost: 2 * n, ImproveCost: 300 * n,
		NewScorer: eachGenome(func(g genetic.Genome) genetic.Score { return genetic.Score{Objective: length(g)} }),
		Improve:   func(g genetic.Genome, scratch []int32, _ genetic.RNG) { m.Improve(order(g), scratch) },
		NewAssembler: func(improves bool) func(child, mother, father []int32, seed uint64) {
			assembler := tour.Assembler{Renews: improves}
			return func(child, mother, father []int32, seed uint64) { assembler.Cross(m, child, mother, father, seed) }
		},
		Solution: func(g genetic.Genome) genetic.Solution {
			s, start := genetic.Solution{Fitness: length(g)}, slices.Index(order(g), 0)
			for i := range n {
				s.Tour = append(s.Tour, cities.Labels[order(g)[(start+i)%n]])
			}
			return s
		},
		Advice: genetic.Advice{Population: tourPopulation(n), Patience: 60},
		Card: genetic.Card{
			Module: "evolve_tours", Function: genetic.TourLength,
			Numbers: [4]int64{int64(m.Near)}, Tables: [4][]byte{genetic.Bytes(m.Distances), genetic.Bytes(m.Neighbours)},
		},
	}
	if m.Distances == nil {
		p.Card.Refusal = fmt.Errorf("it needs a table of every distance, and %d cities are too many for that", n)
	}
	return p
}

// tourPopulation grows with the cities, until it must shrink to converge in seconds.
// It is a multiple of 8, which DISPAR can divide.
func tourPopulation(cities int) int {
	const least, most, mostGenes = 16, 200, 400_000
	return max(min(least+cities, most, mostGenes/cities), least) &^ 7
}
