package surrogate

import (
	"github.com/gpreg/gpreg/ga/internal/cma"
	"github.com/gpreg/gpreg/internal/genetic"
)

func (s *Search) newEvolution() *cma.Strategy {
	population := cma.DefaultPopulation(len(s.Low))
	population += (s.AtOnce - population%s.AtOnce) % s.AtOnce
	return cma.New(cma.Config{
		Low: s.Low, High: s.High, Integers: s.Integers, IsSingle: s.IsSingle,
		Start: s.EvolvedFrom, Population: population, Seed: s.Seed,
	})
}

// evolve queues a generation of CMA-ES, which begins at the best point so far.
func (s *Search) evolve() {
	if s.evolution == nil {
		s.EvolvedFrom = s.best().Genes
		s.evolution = s.newEvolution()
	}
	for _, point := range s.evolution.Ask() {
		point, _ = s.snap(point)
		s.Generation = append(s.Generation, point)
		s.request(point)
	}
	if len(s.Queue) == 0 { // Among integers it may stay on known points for long.
		s.scatter(s.AtOnce)
	}
}

func (s *Search) tellEvolution() {
	scores := make([]genetic.Score, len(s.Generation))
	for k, point := range s.Generation {
		scores[k] = genetic.Worst()
		if p := s.find(point); p != nil {
			scores[k] = s.scoreOf(p)
		}
	}
	s.evolution.Tell(scores)
	s.Explored, s.Generation = s.Explored+1, nil
}
