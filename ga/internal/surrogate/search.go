// Package surrogate minimises a costly function by modelling it. Bayesian optimisation looks for basins (explore.go),
// and a trust-region method descends into them (descent.go). If the function is noisy, the response surface method
// refines the best point (surface.go). In a long run, CMA-ES looks for the basins instead (evolve.go).
//
// A rule is a constraint on the variables alone, which can be checked without an evaluation. A word is a categorical
// variable.
package surrogate

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/gpreg/gpreg/ga/internal/cma"
	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/genetic"
	"github.com/gpreg/gpreg/internal/run"
)

// Config is a problem as a search sees it.
type Config struct {
	Low, High  []float64
	Integers   int       // the first are whole
	Categories []bool    // nil, or whether each is a word
	Start      []float64 // a guess, or nil
	IsSingle   bool      // genes are rounded to float32

	// New basins are sought within this box, though a descent may leave it. If it is nil, it is Low and High.
	LikelyLow, LikelyHigh []float64

	// These are set if some constraints need no evaluation. Repair is that of genetic.Problem. Rules gives
	// the inequalities and then the equalities of a point, with NaN for those that do need one.
	Repair func(genes []float64) (violation float64)
	Rules  func(genes []float64) []float64

	Standardise func(genes []float64) // nil, or genetic.Runner.Standardise

	Budget int // of evaluations, or 0 if it is not known
	AtOnce int // how many evaluations run side by side
	Seed   uint64
}

// Search is driven by Ask and Tell in turn.
type Search struct {
	space
	state
	random   *rand.Rand
	strategy *cma.Strategy  // nil until CMA-ES begins
	known    map[string]int // the index of each sample, by its genes
}

// New begins a search. The bounds must be finite and in order, and Start within them.
func New(config Config) *Search {
	config.AtOnce = max(config.AtOnce, 1)
	return &Search{space: newSpace(config), known: map[string]int{}}
}

// Ask returns the evaluations to make next, which stay the same until they are told. It returns none
// if there is nothing left to try.
func (s *Search) Ask() []genetic.Request {
	const mostTries = 40 // A stage may end without asking for anything.
	for try := 0; len(s.Queue) == 0 && try < mostTries && s.left() > 0; try++ {
		s.Round++
		stream := run.NewStream(s.Seed, s.Round, 0)
		s.random = rand.New(&stream)
		s.plan()
	}
	return s.Queue[:max(min(len(s.Queue), s.left()), 0)]
}

// Tell takes the answers to the first requests of Ask.
func (s *Search) Tell(answers []genetic.Answer) {
	for i, answer := range answers {
		s.record(s.Queue[i], answer)
	}
	s.Queue = s.Queue[len(answers):]
}

// horizon returns the count of evaluations by which the stages are timed.
func (s *Search) horizon() int { return cmp.Or(s.Budget, 200+100*len(s.Low)) }

// reserved returns how many evaluations of the budget are left to the caller, to measure a noisy result.
func (s *Search) reserved() int {
	if !s.IsNoisy || s.Objectives > 1 {
		return 0
	}
	return genetic.FinalRepeats(s.Budget)
}

// left returns how many more evaluations the search may make.
func (s *Search) left() int {
	if s.Budget == 0 {
		return 1 << 30
	}
	return s.Budget - s.reserved() - s.Count
}

// IsSpent reports whether the search has had its share of the budget.
func (s *Search) IsSpent() bool { return s.left() <= 0 }

// Nearest returns a point that comes near to meeting the rules, for when none does.
func (s *Search) Nearest() []float64 {
	point, _ := s.snap(s.middle())
	return point
}

// isTestDue reports whether to repeat the best point, to look for noise. That is done early, after the first descent,
// and now and then in a long run, since noise may be rare, or lie only near the minimum.
func (s *Search) isTestDue(best *sample) bool {
	const firstLate = 150
	return !s.IsNoisy && (s.Tests <= min(s.Descents, 1) || best.Draws == 1 && s.Count >= firstLate<<(2*max(s.Tests-2, 0)))
}

// hasPlenty reports whether so many points are known that a Gaussian process would see only a few of them.
// That comes sooner if the budget leaves CMA-ES enough to converge.
func (s *Search) hasPlenty() bool {
	n := len(s.Low)
	return s.Objectives == 1 && (s.Count >= 150+25*n || s.Count >= 60+15*n && s.Budget >= 200*n)
}

// plan moves the search on by one decision, which usually queues some requests.
func (s *Search) plan() {
	if s.Descent == nil && s.Evolution.Generation == nil {
		s.forget()
	}
	best := s.best()
	switch {
	case s.Count == 0 && s.Start != nil && s.Round == 1:
		s.request(s.Start)
	case s.left() == 1 && s.Count >= 30 && !s.IsNoisy && best != nil && best.Draws == 1 && s.Objectives == 1:
		s.repeat(best.Genes, 1) // Rare noise may have gone unseen, and made this point the best.
	case s.Evolution.Generation != nil:
		s.tellEvolution()
	case s.Descent != nil:
		s.descend()
	case !s.HasDesign && best != nil && !best.IsSettled && s.Objectives == 1 && s.Tests > 0:
		s.beginDescent(best, guessRadius)
	case !s.HasDesign && (best == nil || s.Tests > 0):
		s.design()
	case best == nil:
		s.scatter(s.AtOnce)
	case s.isTestDue(best):
		s.Tests++
		s.repeat(best.Genes, 1)
		if s.HasDesign {
			s.explore()
		}
	case s.IsNoisy && s.Objectives == 1 && s.Tests < min(genetic.FinalRepeats(s.Budget)/2, 4):
		s.Tests++ // Every later choice needs the size of the noise.
		s.repeat(best.Genes, 1)
	case s.Objectives > 1:
		s.explore()
	case s.isRefining():
		s.refineUnderNoise()
	default:
		s.alternate(best)
	}
}

// alternate shares the evaluations between looking for basins and descending into them.
func (s *Search) alternate(best *sample) {
	n := len(s.Low)
	patience := min(2*n+4, s.horizon()/6)
	if s.Descents == 0 && best.Residuals != nil {
		patience = 0
	}
	isEnding := s.left() <= 3*n+5
	// Descents gain nothing on some functions, so they get only a share of a long run.
	mayDescend := !s.hasPlenty() || 10*s.LateDescending <= s.Count && !s.needsEvolution()
	needsPolish := best.IsSettled && !best.IsPolished && !s.IsNoisy
	switch {
	case needsPolish && s.hasPlenty() && !s.IsRough:
		s.beginPolish(best)
	case !mayDescend && !isEnding:
		s.evolve()
	case !best.IsSettled && (s.Descents > 0 || s.Explored >= patience):
		s.beginDescent(best, firstRadius)
	case best.IsSettled && !best.IsProbed && s.Integers > 0:
		s.probe(best)
	case needsPolish && (isEnding || s.Explored >= patience && s.Descents > 1):
		s.beginPolish(best)
	case s.Explored >= patience && s.beginElsewhere():
	case s.hasPlenty():
		s.evolve()
	default:
		s.explore()
	}
}

// request queues a point, unless it is known or breaks a rule. It reports whether it did.
func (s *Search) request(point []float64) bool {
	point, holds := s.snap(point)
	if !holds || !s.isNew(point) {
		return false
	}
	s.Queue = append(s.Queue, genetic.Request{Genes: point})
	return true
}

func (s *Search) isNew(point []float64) bool {
	isQueued := slices.ContainsFunc(s.Queue, func(r genetic.Request) bool { return slices.Equal(r.Genes, point) })
	return !isQueued && s.find(point) == nil
}

// repeat queues evaluations of a point, beyond any that it has had or is queued for.
func (s *Search) repeat(genes []float64, times int) {
	next := s.drawsAt(genes)
	for _, r := range s.Queue {
		if slices.Equal(r.Genes, genes) {
			next = r.Draw + 1
		}
	}
	for i := range times {
		s.Queue = append(s.Queue, genetic.Request{Genes: genes, Draw: next + i})
	}
}

// design queues the centre and a Latin hypercube.
func (s *Search) design() {
	n := len(s.Low)
	count := batch.RoundUp(max(min(n+2, s.horizon()/4), 2)+1, s.AtOnce) - 1 // With the centre, they fill the workers.
	s.HasDesign = true
	s.request(s.middle())
	orders := make([][]int, n)
	for i := range orders {
		orders[i] = s.random.Perm(count)
	}
	for k := range count {
		if !s.request(s.at(func(i int) float64 { return (float64(orders[i][k]) + s.random.Float64()) / float64(count) })) {
			s.scatter(1)
		}
	}
}

// scatter queues new points at random.
func (s *Search) scatter(count int) {
	const mostTries = 100
	for try := 0; count > 0 && try < mostTries; try++ {
		if s.request(s.anywhere(s.random)) {
			count, try = count-1, 0
		}
	}
}

// probe queues a sample's discrete neighbours: the points that differ by one word, or by one step of an integer.
func (s *Search) probe(centre *sample) {
	var moves [][]float64
	for i := range s.Integers {
		first, last := max(centre.Genes[i]-1, s.Low[i]), min(centre.Genes[i]+1, s.High[i])
		if s.isWord(i) {
			first, last = s.Low[i], s.High[i]
		}
		for k := range int(last-first) + 1 {
			point := slices.Clone(centre.Genes)
			point[i] = first + float64(k)
			moves = append(moves, point)
		}
	}
	s.random.Shuffle(len(moves), func(a, b int) { moves[a], moves[b] = moves[b], moves[a] })
	for _, point := range moves {
		if len(s.Queue) < max(s.horizon()/10, 4) {
			s.request(point)
		}
	}
	centre.IsProbed, s.Probes = true, nil
	for _, r := range s.Queue {
		s.Probes = append(s.Probes, r.Genes)
	}
}

// beginElsewhere starts a descent from a discrete neighbour of the best point, or else from the best point that has
// no better one nearby. That is the rule of multi-level single linkage.
func (s *Search) beginElsewhere() bool {
	const mostRanked, reach = 300, 0.2
	ranked := s.ranked()
	for _, p := range ranked {
		isProbe := slices.ContainsFunc(s.Probes, func(genes []float64) bool { return slices.Equal(genes, p.Genes) })
		if isProbe && !p.IsSettled && s.Integers < len(s.Low) && s.Descents%3 != 0 {
			s.beginDescent(p, guessRadius)
			return true
		}
	}
	for k, p := range ranked[:min(len(ranked), mostRanked)] {
		isNear := func(better *sample) bool { return s.distance(p.Genes, better.Genes) < reach*s.diagonal() }
		if !p.IsSettled && !slices.ContainsFunc(ranked[:k], isNear) {
			s.beginDescent(p, firstRadius)
			return true
		}
	}
	return false
}
