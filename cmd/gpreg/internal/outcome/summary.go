package outcome

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/gpreg/gpreg/internal/spell"
)

// summary describes several runs. Its figures of fitness are over the feasible
// runs alone, since breaking a constraint can beat the optimum.
type summary struct {
	Runs          int          `json:"runs"`
	Feasible      int          `json:"feasible"`
	Solved        int          `json:"solved"`
	SuccessRate   spell.Number `json:"success_rate"`
	Best          spell.Number `json:"best"`
	Median        spell.Number `json:"median"`
	Worst         spell.Number `json:"worst"`
	Mean          spell.Number `json:"mean"`
	Deviation     spell.Number `json:"deviation"`
	LowerQuartile spell.Number `json:"lower_quartile"`
	UpperQuartile spell.Number `json:"upper_quartile"`
}

func summarise(runs []runRecord, maximize, hasTarget bool) *summary {
	s := &summary{Runs: len(runs), SuccessRate: spell.Number(math.NaN())}
	var fitness []float64
	for _, r := range runs {
		if r.Solved {
			s.Solved++
		}
		if r.Feasible {
			s.Feasible++
			fitness = append(fitness, float64(r.figure()))
		}
	}
	if hasTarget {
		s.SuccessRate = spell.Number(s.Solved) / spell.Number(s.Runs)
	}
	fitness = slices.DeleteFunc(fitness, math.IsNaN)
	slices.Sort(fitness)
	s.Best, s.Worst = quantile(fitness, 0), quantile(fitness, 1)
	if maximize {
		s.Best, s.Worst = s.Worst, s.Best
	}
	s.Median = quantile(fitness, 0.5)
	s.LowerQuartile, s.UpperQuartile = quantile(fitness, 0.25), quantile(fitness, 0.75)
	mean, deviation := stat.MeanStdDev(fitness, nil)
	s.Mean, s.Deviation = spell.Number(mean), spell.Number(deviation)
	return s
}

// quantile interpolates as R, NumPy and spreadsheets do. Neither of gonum's kinds gives the usual median.
func quantile(sorted []float64, share float64) spell.Number {
	if len(sorted) == 0 {
		return spell.Number(math.NaN())
	}
	whole, part := math.Modf(share * float64(len(sorted)-1))
	value := sorted[int(whole)]
	if part > 0 {
		value += part * (sorted[int(whole)+1] - value)
	}
	return spell.Number(value)
}

// figures returns the names and values that people are shown.
func (s *summary) figures() [][]string {
	var figures [][]string
	if rate := float64(s.SuccessRate); !math.IsNaN(rate) {
		figures = append(figures, []string{"solved", fmt.Sprintf("%d of %d (%.4g%%)", s.Solved, s.Runs, 100*rate)})
	}
	if s.Feasible < s.Runs {
		figures = append(figures, []string{"feasible", fmt.Sprintf("%d of %d", s.Feasible, s.Runs)})
	}
	if s.Feasible == 0 {
		return figures
	}
	return append(figures,
		[]string{"best", s.Best.Rounded()},
		[]string{"median", s.Median.Rounded()},
		[]string{"worst", s.Worst.Rounded()},
		[]string{"quartiles", s.LowerQuartile.Rounded() + " to " + s.UpperQuartile.Rounded()},
		[]string{"mean", s.Mean.Rounded()},
		[]string{"deviation", s.Deviation.Rounded()},
	)
}

// Note gives the figures on one line.
func (s *summary) Note() string {
	var parts []string
	for _, figure := range s.figures() {
		parts = append(parts, strings.Join(figure, " "))
	}
	return "Summary: " + strings.Join(parts, ", ") + "."
}
