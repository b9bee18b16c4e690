package main

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/olekukonko/tablewriter/tw"
	"gonum.org/v1/gonum/stat"
)

// summary describes several runs. Its figures of fitness are over the feasible
// runs that have one, since breaking a constraint can beat the optimum.
type summary struct {
	Runs          int    `json:"runs"`
	Feasible      int    `json:"feasible"`
	Solved        int    `json:"solved"`
	SuccessRate   number `json:"success_rate"`
	Best          number `json:"best"`
	Median        number `json:"median"`
	Worst         number `json:"worst"`
	Mean          number `json:"mean"`
	Deviation     number `json:"deviation"`
	LowerQuartile number `json:"lower_quartile"`
	UpperQuartile number `json:"upper_quartile"`
}

func summarise(runs []runRecord, maximize, hasTarget bool) *summary {
	s := &summary{Runs: len(runs), SuccessRate: number(math.NaN())}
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
		s.SuccessRate = number(s.Solved) / number(s.Runs)
	}
	fitness = slices.DeleteFunc(fitness, math.IsNaN)
	slices.Sort(fitness)
	s.Best, s.Worst = quantile(fitness, 0), quantile(fitness, 1)
	if maximize {
		s.Best, s.Worst = s.Worst, s.Best
	}
	s.LowerQuartile, s.Median, s.UpperQuartile = quantile(fitness, 0.25), quantile(fitness, 0.5), quantile(fitness, 0.75)
	mean, deviation := stat.MeanStdDev(fitness, nil)
	s.Mean, s.Deviation = number(mean), number(deviation)
	return s
}

// quantile interpolates as R, NumPy and spreadsheets do. Neither of gonum's kinds gives the usual median.
func quantile(sorted []float64, share float64) number {
	if len(sorted) == 0 {
		return number(math.NaN())
	}
	whole, part := math.Modf(share * float64(len(sorted)-1))
	value := sorted[int(whole)]
	if part > 0 {
		value += part * (sorted[int(whole)+1] - value)
	}
	return number(value)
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
		[]string{"best", s.Best.rounded()},
		[]string{"median", s.Median.rounded()},
		[]string{"worst", s.Worst.rounded()},
		[]string{"quartiles", s.LowerQuartile.rounded() + " to " + s.UpperQuartile.rounded()},
		[]string{"mean", s.Mean.rounded()},
		[]string{"deviation", s.Deviation.rounded()},
	)
}

func (s *summary) table() *table {
	return &table{header: []string{"summary", plural(s.Runs, "run")}, align: tw.Alignment{tw.AlignLeft, tw.AlignLeft}, rows: s.figures()}
}

func (s *summary) note() string {
	var parts []string
	for _, figure := range s.figures() {
		parts = append(parts, strings.Join(figure, " "))
	}
	return "Summary: " + strings.Join(parts, ", ") + "."
}
