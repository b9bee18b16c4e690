package cma

import (
	"math"

	"github.com/gpreg/gpreg/internal/genetic"
)

const (
	mostElongation = 1e7
	// hopeless is the spread of scores, as a share of how far they lag an earlier run, at which a run is given up.
	hopeless = 1e-3
)

// Progress is what the criteria for a restart need. None of them depends on the objective's scale.
type Progress struct {
	Age int // in generations

	Best, Median genetic.Score // the best of each that any generation has had
	Improved     int           // the age at which either last fell

	HasViolated bool // whether any point has been infeasible or unfit

	Level genetic.Score
	Calm  int // the generations for which the better half has stayed at that level
}

// precision returns the relative change that is too small to tell from rounding.
func (s *Strategy) precision() float64 {
	if s.config.IsSingle {
		return 0x1p-24
	}
	return 0x1p-50
}

// observe takes note of a generation that is ranked by the feasibility rules.
func (s *Strategy) observe() {
	s.Age++
	s.HasViolated = s.HasViolated || s.order[len(s.order)-1].score.Violation > 0
	best, median := s.order[0].score, s.order[len(s.order)/2].score
	if best.Beats(s.Best) {
		s.Best, s.Improved = best, s.Age
	}
	if median.Beats(s.Median) {
		s.Median, s.Improved = median, s.Age
	}
	s.Calm++
	if !s.isLevel(best) || !s.isLevel(median) {
		s.Level, s.Calm = best, 0
	}
}

func (s *Strategy) isLevel(score genetic.Score) bool {
	if score == s.Level {
		return true
	}
	value, level, record := score.Objective, s.Level.Objective, s.Record.Objective
	if score.Violation != s.Level.Violation || s.Record.Violation < score.Violation && score.Violation > 0 {
		value, level, record = score.Violation, s.Level.Violation, s.Record.Violation
	}
	gap := math.Abs(value - level)
	return gap < 8*s.precision()*math.Abs(level) || gap < hopeless*(level-record)
}

func (s *Strategy) isFinished() bool {
	patience := 10 + 30*len(s.axes)/len(s.points)
	return s.Calm > patience || s.Age-s.Improved > 110+patience+s.Age/5 || s.Elongation > mostElongation || s.isPoint()
}

// isPoint reports whether the distribution is too narrow to change any gene.
func (s *Strategy) isPoint() bool {
	for i, scale := range s.Scales {
		// Numbers have no end of digits near 0, where some size must stand in for the mean's.
		size := max(math.Abs(s.Mean[i]), s.precision()*min(s.axes[i].width, 1))
		if scale > s.precision()*size/4 {
			return false
		}
	}
	return true
}
