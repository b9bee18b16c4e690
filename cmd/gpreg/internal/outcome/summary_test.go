package outcome

import (
	"math"
	"testing"

	"github.com/gpreg/gpreg/cmd/gpreg/internal/display"
	"github.com/gpreg/gpreg/internal/spell"
)

func TestSummary(t *testing.T) {
	feasible := func(fitness float64) runRecord { return runRecord{Fitness: new(spell.Number(fitness)), Feasible: true} }
	mixed := []runRecord{feasible(4), {Fitness: new(spell.Number(99))}, {Fitness: new(spell.Number(10)), Feasible: true, Solved: true}, feasible(2), feasible(4)}
	for name, test := range map[string]struct {
		got  *summary
		want string
	}{
		"an infeasible run is left out of the figures": {summarise(mixed, true, true),
			`{"runs":5,"feasible":4,"solved":1,"success_rate":0.2,"best":10,"median":4,"worst":2,"mean":5,"deviation":3.4641016151377544,"lower_quartile":3.5,"upper_quartile":5.5}`},
		"one fitness has no deviation": {summarise([]runRecord{feasible(math.NaN()), feasible(3)}, false, false),
			`{"runs":2,"feasible":2,"solved":0,"success_rate":null,"best":3,"median":3,"worst":3,"mean":3,"deviation":null,"lower_quartile":3,"upper_quartile":3}`},
		"an infinite worst spares the median": {summarise([]runRecord{feasible(math.Inf(1)), feasible(1), feasible(3)}, false, true),
			`{"runs":3,"feasible":3,"solved":0,"success_rate":0,"best":1,"median":3,"worst":null,"mean":null,"deviation":null,"lower_quartile":2,"upper_quartile":null}`},
		"nothing is feasible": {summarise([]runRecord{{Fitness: new(spell.Number(1))}, {Fitness: new(spell.Number(2))}}, true, false),
			`{"runs":2,"feasible":0,"solved":0,"success_rate":null,"best":null,"median":null,"worst":null,"mean":null,"deviation":null,"lower_quartile":null,"upper_quartile":null}`},
	} {
		if got, err := display.JSON(test.got, false); err != nil || string(got) != test.want+"\n" {
			t.Errorf("%s: got %s, %v", name, got, err)
		}
	}
}
