package portfolio

import "math"

// These number the methods. Of those that are equally due, the first has its turn.
const (
	byFinish = iota
	byCoordinates
	byMultistart
	byCMA
	byEvolution
	methods

	byImmigration = methods
)

// The shares of the methods. In the opening they are of evaluations, of which CMA-ES makes the best use, unless some
// variables are whole or some points infeasible. Later they are of the modelled time, in which differential evolution
// scores the most points.
var (
	openingShares = [methods]float64{byFinish: 1, byCoordinates: 1, byMultistart: 1.5, byCMA: 7, byEvolution: 0.75}
	roughShares   = [methods]float64{byFinish: 1, byCoordinates: 1, byMultistart: 1.5, byCMA: 4, byEvolution: 4}
	laterShares   = [methods]float64{byFinish: 1, byCoordinates: 1, byMultistart: 1.5, byCMA: 3, byEvolution: 5}
)

const (
	// leaderShare is added to the share of the method that is gaining fastest.
	leaderShare = 16
	// A method is no longer gaining after this many turns without a gain.
	mostDryTurns = 4
)

// schedule deals out turns by stride scheduling: a turn moves its method's clock on by its cost over the method's
// share, and the earliest clock is next. Costs come from counts and never from the real clock, so a seed repeats.
type schedule [methods]account

type account struct {
	Clock float64
	Rate  float64 // the recent gain of the incumbent for each unit of cost
	Dry   int     // turns since its last gain

	// These are of the turn in progress.
	Evaluations int
	Cost, Gain  float64
}

// next returns the most due of the methods that are able to run, and the time that has then come.
func (s *schedule) next(isAble func(method int) bool) (next int) {
	earliest := math.Inf(1)
	for method := range s {
		if isAble(method) && s[method].Clock < earliest {
			next, earliest = method, s[method].Clock
		}
	}
	for method := range s { // One that is idle saves up no turns.
		if !isAble(method) && method != byEvolution {
			s[method].Clock = max(s[method].Clock, earliest)
		}
	}
	return next
}

// endTurn charges a method for its turn.
func (s *schedule) endTurn(method int, share float64) {
	a := &s[method]
	if a.Dry++; a.Gain > 0 {
		a.Rate, a.Dry = a.Gain/a.Cost, 0
	} else if a.Rate /= 100; a.Dry >= mostDryTurns {
		a.Rate = 0
	}
	// The methods that evolve gain nothing until they overtake the incumbent, so only the others lose by waiting.
	if method < byCMA {
		share /= min(1+float64(a.Dry)/32, 4)
	}
	if s.isLeader(method) {
		share += leaderShare
	}
	*a = account{Clock: a.Clock + a.Cost/share, Rate: a.Rate, Dry: a.Dry}
}

func (s *schedule) isLeader(method int) bool {
	for _, other := range s {
		if other.Rate > s[method].Rate {
			return false
		}
	}
	return s[method].Rate > 0
}

// forgetGains is for when the first feasible point is found, since gains in violation and in objective do not compare.
func (s *schedule) forgetGains() {
	for method := range s {
		s[method].Rate, s[method].Gain = 0, 0
	}
}
