package predict

import (
	"strings"
	"testing"

	"github.com/gpreg/gpreg/formulas/model"
)

func TestNoteOnRangesCountsTheVariablesThatItOmits(t *testing.T) {
	m, count := &model.Model{}, tally{rows: 1, extrapolated: 1, outside: map[string]int{}}
	for _, name := range strings.Fields("a b c d e f") {
		m.Variables, count.outside[name] = append(m.Variables, model.Variable{Name: name}), 1
	}
	if notes := count.notes(m); !strings.HasSuffix(notes[0], "in d, and some in 2 more variables.") {
		t.Errorf("got %q", notes)
	}
}
