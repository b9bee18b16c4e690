package problems

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gpreg/gpreg/datasets"
	"github.com/gpreg/gpreg/ga"
	"github.com/gpreg/gpreg/ga/internal/tour"
	"github.com/gpreg/gpreg/internal/genetic"
)

var tsp = entry{
	Description: Description{Name: "tsp", Genome: "permutation",
		Summary: "the shortest round trip through the places of a table or a TSPLIB file"},
	flags: "input",
	build: func(o Options) (*Instance, error) {
		cities, err := datasets.ReadCities(o.InputName, o.Input)
		if err != nil {
			return nil, err
		}
		instance := fixed(travelling(cities))
		instance.Places = cities.Places
		for _, warning := range cities.Warnings {
			instance.Warnings = append(instance.Warnings, ga.Warning(warning))
		}
		return instance, nil
	},
}

// tourCrossover makes one child. It serves one goroutine.
type tourCrossover = func(child, mother, father []int32, seed uint64)

func travelling(cities *datasets.Cities) genetic.Problem {
	n := cities.Count
	p := genetic.Problem{
		Kind: genetic.Permutation, Length: n, Goal: math.Inf(-1), ScoreCost: 2 * n, ImproveCost: 300 * n,
		Advice: genetic.Advice{Population: tourPopulation(n), Patience: 60},
	}
	order := func(g genetic.Genome) []int32 { return genetic.View[int32](g)[:n] }
	length := func(g genetic.Genome) float64 { return cities.Length(order(g)) }
	if cities.IsDirected {
		m := tour.NewDirected(n, cities.Distance)
		p.Improve = func(g genetic.Genome, scratch []int32, _ genetic.RNG) { m.Improve(order(g), scratch) }
		p.NewAssembler = func(improves bool) tourCrossover {
			assembler := tour.DirectedAssembler{Renews: improves}
			return func(child, mother, father []int32, seed uint64) { assembler.Cross(m, child, mother, father, seed) }
		}
		p.Card.Refusal = errors.New("its tours need distances that are the same both ways")
	} else {
		m := tour.NewMap(n, cities.Distance)
		p.Improve = func(g genetic.Genome, scratch []int32, _ genetic.RNG) { m.Improve(order(g), scratch) }
		p.NewAssembler = func(improves bool) tourCrossover {
			assembler := tour.Assembler{Renews: improves}
			return func(child, mother, father []int32, seed uint64) { assembler.Cross(m, child, mother, father, seed) }
		}
		if p.Card = tourCard(m); cities.IsScaled() {
			p.Card.Refusal = errors.New("its tours need distances that are whole numbers")
		} else {
			length = func(g genetic.Genome) float64 { return float64(m.Length(order(g))) } // The map's table is faster.
		}
	}
	p.NewScorer = eachGenome(func(g genetic.Genome) genetic.Score { return genetic.Score{Objective: length(g)} })
	p.Solution = func(g genetic.Genome) genetic.Solution {
		s, start := genetic.Solution{Fitness: length(g)}, slices.Index(order(g), 0)
		for _, city := range slices.Concat(order(g)[start:], order(g)[:start]) {
			if s.Tour = append(s.Tour, cities.Labels[city]); cities.Names != nil {
				s.Names = append(s.Names, cities.Names[city])
			}
		}
		return s
	}
	return p
}

func tourCard(m *tour.Map) genetic.Card {
	card := genetic.Card{
		Module: "evolve_tours", Function: genetic.TourLength,
		Numbers: [4]int64{int64(m.Near)}, Tables: [4][]byte{genetic.Bytes(m.Distances), genetic.Bytes(m.Neighbours)},
	}
	if m.Distances == nil {
		card.Refusal = fmt.Errorf("it needs a table of every distance, and %d cities are too many for that", m.Cities)
	}
	return card
}

// tourPopulation grows with the cities, until it must shrink to converge in seconds.
// It is a multiple of 8, which DISPAR can divide.
func tourPopulation(cities int) int {
	const least, most, mostGenes = 16, 200, 400_000
	return max(min(least+cities, most, mostGenes/cities), least) &^ 7
}
