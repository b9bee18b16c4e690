package front

import (
	"testing"

	"github.com/gpreg/gpreg/tree"
)

func TestShortKeepsMostOfTheGain(t *testing.T) {
	type entry struct {
		size, tangle int
		error        float64 // as a share of the constant's
	}
	for name, c := range map[string]struct {
		front []entry
		want  int
	}{
		"the first that is enough":  {[]entry{{1, 0, 1}, {9, 0, 0.5}, {21, 0, 0.36}, {33, 0, 0.33}, {71, 0, 0.3}}, 2},
		"a plain one before a knot": {[]entry{{1, 0, 1}, {25, 4, 0.36}, {29, 0, 0.35}, {71, 0, 0.3}}, 2},
		"none is much shorter":      {[]entry{{1, 0, 1}, {9, 0, 0.5}, {61, 0, 0.31}, {71, 0, 0.3}}, -1},
		"the best is short":         {[]entry{{1, 0, 1}, {5, 0, 0.31}, {19, 0, 0.3}}, -1},
		"the best may be a law":     {[]entry{{1, 0, 1}, {9, 0, 0.05}, {31, 0, 0.01}}, -1},
	} {
		f := &Front{Best: len(c.front) - 1}
		for _, e := range c.front {
			formula := Formula{Share: e.error * e.error, tangle: e.tangle}
			for formula.Size, formula.Tree = e.size, tree.Variable(0); formula.Tree.Size() < e.size; {
				formula.Tree = formula.Tree.PushVar(0).Push(tree.Add)
			}
			f.Formulas = append(f.Formulas, formula)
		}
		if got := f.Short(); got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
}
