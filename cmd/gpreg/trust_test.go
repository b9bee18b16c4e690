package main

import (
	"math"
	"strings"
	"testing"

	"github.com/gpreg/gpreg/formulas/model"
)

func TestConstantsBelowTheirStandardErrorsAreDoubted(t *testing.T) {
	tuning := &model.Tuning{Constants: []model.Constant{{Name: "c1", Value: -3, StdErr: 1}, {Name: "c2", Value: 1, StdErr: model.Score(math.NaN())}}}
	if got := doubtConstants(tuning); got != nil {
		t.Errorf("got %v", got)
	}
	tuning.Constants[0].StdErr = 4
	if got := doubtConstants(tuning); len(got) != 1 || !strings.Contains(got[0].Message, "(c1 = -3 ± 4)") {
		t.Errorf("got %v", got)
	}
}

func TestNoteOnRangesCountsTheVariablesThatItOmits(t *testing.T) {
	m, count := &model.Model{}, tally{rows: 1, extrapolated: 1, outside: map[string]int{}}
	for _, name := range strings.Fields("a b c d e f") {
		m.Variables, count.outside[name] = append(m.Variables, model.Variable{Name: name}), 1
	}
	if notes := count.notes(m); !strings.HasSuffix(notes[0], "in d, and some in 2 more variables.") {
		t.Errorf("got %q", notes)
	}
}
