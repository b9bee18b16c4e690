package portfolio

import (
	"math"
	"math/rand/v2"

	"github.com/gpreg/gpreg/internal/genetic"
	"github.com/gpreg/gpreg/internal/run"
)

// space is a problem with what the methods need to know of its genes.
type space struct {
	*genetic.Problem
	seed    uint64
	reals   []int   // the genes that are neither whole nor fixed
	epsilon float64 // the spacing of a gene's values at 1
}

func newSpace(p *genetic.Problem, seed uint64) *space {
	s := &space{Problem: p, seed: seed, epsilon: 0x1p-52}
	if p.Math != run.Double {
		s.epsilon = 0x1p-23
	}
	for i := p.Integers; i < p.Length; i++ {
		if s.width(i) > 0 {
			s.reals = append(s.reals, i)
		}
	}
	return s
}

func (s *space) width(i int) float64 { return s.High[i] - s.Low[i] }

// size is the magnitude by which a gene's small steps are measured. Near 0 the range must stand in for its value.
func (s *space) size(i int, x float64) float64 { return max(math.Abs(x), min(s.width(i), 10)/100) }

// nearest returns the value nearest to x that a gene can hold.
func (s *space) nearest(i int, x float64) float64 {
	if i < s.Integers {
		x = math.Round(x)
	} else if s.Math != run.Double {
		x = float64(float32(x))
	}
	if !(x > s.Low[i]) {
		return s.Low[i]
	}
	return min(x, s.High[i])
}

// at returns the value that lies a share of the way along a gene's range. Whole values get equal shares.
func (s *space) at(i int, share float64) float64 {
	if i < s.Integers {
		return s.nearest(i, s.Low[i]-0.5+share*(s.width(i)+1))
	}
	return s.nearest(i, s.Low[i]+share*s.width(i))
}

func (s *space) isDiscrete() bool { return 2*s.Integers > s.Length }

func (s *space) isCategory(i int) bool { return s.Categories != nil && s.Categories[i] }

// random returns the generator for a method's count'th decision.
func (s *space) random(method, count int) *rand.Rand {
	stream := run.NewStream(s.seed, count, method)
	return rand.New(&stream)
}

func (s *space) uniform(random *rand.Rand) []float64 {
	genes := make([]float64, s.Length)
	for i := range genes {
		genes[i] = s.at(i, random.Float64())
	}
	return genes
}

func (s *space) write(genome genetic.Genome, genes []float64) {
	if s.Math == run.Double {
		copy(genetic.View[float64](genome), genes)
		return
	}
	singles := genetic.View[float32](genome)[:len(genes)]
	for i, x := range genes {
		singles[i] = float32(x)
	}
}

// gain returns by how much a score is better than an earlier one, in violation if that differs. A gain that rounding
// could explain is 0.
func (s *space) gain(before, after genetic.Score) float64 {
	from, to := before.Objective, after.Objective
	if before.Violation != after.Violation {
		from, to = before.Violation, after.Violation
	}
	if noise := min(4096*s.epsilon, 1e-6); from-to > noise*math.Abs(to) {
		return min(from-to, math.MaxFloat64)
	}
	return 0
}
