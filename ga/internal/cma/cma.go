// Package cma is the evolution strategy with covariance matrix adaptation, within bounds and with restarts.
// It has the active update and diagonal decoding of Akimoto and Hansen (2020).
package cma

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gpreg/gpreg/internal/genetic"
	"github.com/gpreg/gpreg/internal/run"
)

// DefaultSigma is the first deviation, as a share of each range.
const DefaultSigma = 0.2

const (
	// mostCorrelated is the most variables for which correlations are learnt. More have only their scales.
	mostCorrelated = 300
	// Restarts double the population as far as these allow, and then begin again from the first.
	mostPerVariable = 128
	mostPopulation  = 1 << 13
	mostGenes       = 1 << 22
)

type Config struct {
	Low, High  []float64
	Integers   int       // the first are whole
	Start      []float64 // the first mean and the first point; if nil, the mean is drawn
	Sigma      float64   // the first deviation, as a share of each range; 0 for the default
	Population int       // before any restart; 0 for the default, and otherwise at least 2
	Seed       uint64
	IsSingle   bool // genes are rounded to float32
}

// Strategy is a search, which is driven by Ask and Tell in turn.
type Strategy struct {
	config Config
	axes   []axis // the variables that are free to move
	state
	rates rates

	// These hold a generation: standard normal draws, the same correlated, and the points that they stand for.
	draws, steps []float64
	points       [][]float64
	isAsked      bool
	order        []ranked

	stream run.Stream
	random *rand.Rand
	scratch
}

// DefaultPopulation returns the population with which a search of n variables begins.
func DefaultPopulation(n int) int { return 4 + int(3*math.Log(float64(max(n, 1)))) }

func doublings(n, first int) (count int) {
	for first<<(count+1) <= min(mostPerVariable*n, mostPopulation, mostGenes/max(n, 1)) {
		count++
	}
	return count
}

// Bytes returns the most memory that a search takes, once restarts have grown its first population.
func Bytes(n, first int) float64 {
	size, side := float64(n), float64(min(n, mostCorrelated))
	return 8 * (float64(first<<doublings(n, first))*(3*size+10) + 20*size + 6*side*side)
}

// New begins a search. The bounds must be finite and in order, and Start within them.
func New(config Config) *Strategy {
	s := &Strategy{config: config, axes: axesOf(config)}
	s.config.Sigma = cmp.Or(config.Sigma, DefaultSigma)
	s.config.Population = max(cmp.Or(config.Population, DefaultPopulation(len(config.Low))), 2)
	s.random = rand.New(&s.stream)
	s.Record = genetic.Worst()
	s.scratch = newScratch(len(s.axes), s.isCorrelated())
	s.begin()
	return s
}

func (s *Strategy) isCorrelated() bool { return len(s.axes) > 1 && len(s.axes) <= mostCorrelated }

// begin starts a run, from a new mean and a distribution that knows nothing.
func (s *Strategy) begin() {
	n := len(s.axes)
	s.Distribution = newDistribution(n, s.isCorrelated())
	s.Progress = Progress{Best: genetic.Worst(), Median: genetic.Worst(), Level: genetic.Worst()}
	s.stream = run.NewStream(s.config.Seed, s.Generation, -1)
	for i, a := range s.axes {
		s.Mean[i] = a.low + a.width*(0.1+0.8*s.random.Float64())
		if s.Run == 0 && s.config.Start != nil {
			s.Mean[i] = a.unfold(s.config.Start[a.index])
		}
		s.Scales[i] = s.config.Sigma * a.width
	}
	s.limitScales()
	s.allocate()
}

// allocate makes room for the population of this run.
func (s *Strategy) allocate() {
	n, length := len(s.axes), len(s.config.Low)
	first := s.config.Population
	population := first << (s.Run % (doublings(length, first) + 1))
	s.rates, s.isAsked = ratesOf(max(n, 1), population, s.Run > 0), false
	if population == len(s.points) {
		return
	}
	s.draws, s.order = make([]float64, population*n), make([]ranked, population)
	s.steps = s.draws
	if s.isCorrelated() {
		s.steps = make([]float64, population*n)
	}
	genes := slices.Repeat(s.config.Low, population)
	s.points = make([][]float64, population)
	for k := range s.points {
		s.points[k] = genes[k*length : (k+1)*length : (k+1)*length]
	}
}

// Tell takes a score for each point of Ask, and moves on a generation.
func (s *Strategy) Tell(scores []genetic.Score) {
	s.Ask()
	s.isAsked = false
	s.Generation++
	if len(s.axes) == 0 {
		return
	}
	s.rank(scores)
	s.observe()
	s.penalise()
	s.adapt()
	if s.isFinished() {
		if s.Best.Beats(s.Record) {
			s.Record = s.Best
		}
		s.Run++
		s.begin()
	}
}
