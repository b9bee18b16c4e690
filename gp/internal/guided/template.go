package guided

import (
	"context"
	"slices"

	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/tree"
)

// Under a template an island varies one hole at a time, with a library of that hole's
// variables. The numbers in all the holes are still fitted together.

// varied returns the part of a form that the island may change.
func (is *island) varied(s *form.Sum) *form.Sum {
	if !s.IsFramed() {
		return s
	}
	is.fillHoles(*s)
	return s.Hole(is.hole)
}

// fillHoles gives a hole that pruning has emptied something to grow from.
func (is *island) fillHoles(s form.Sum) {
	for k := range is.problem.Template.Holes {
		if hole := s.Hole(k); hole.First == nil {
			hole.Add(is.Free(faintCoef))
		}
	}
}

// mateOf returns the part of a form that others may borrow from.
func (is *island) mateOf(m *member) form.Packed {
	if is.problem.Template == nil {
		return m.Form
	}
	s := is.Unpack(m.Form)
	is.mate = form.Pack(is.mate[:0], *is.varied(&s))
	return is.mate
}

// openHoles lists the holes that have variables, in random order.
func (is *island) openHoles() (open []int) {
	for k, hole := range is.problem.Template.Holes {
		if len(hole.Variables) > 0 {
			open = slices.Insert(open, is.below(len(open)+1), k)
		}
	}
	return open
}

func (is *island) turnTo(hole int) {
	is.hole, is.isConfined, is.motifs = hole, true, nil
	is.pool = append(is.pool[:0], is.problem.Template.Holes[hole].Variables...)
}

// seedHoles offers forms with a number or a small part in each hole.
func (is *island) seedHoles() {
	for seed := range holeSeeds {
		holes := make([]form.Sum, len(is.problem.Template.Holes))
		for k, hole := range is.problem.Template.Holes {
			filling := is.Free(1)
			if len(hole.Variables) > 0 && seed > 0 && is.chance(filledHoleChance) {
				is.turnTo(k)
				filling = is.randomMonomial(1+is.below(2), true)
				if is.chance(complexHoleChance) {
					filling = is.randomPart()
				}
			}
			// Inside a function, the fit needs a start of the right size.
			if size := is.typicalSize(filling); isUsable(size) && seed%2 == 1 {
				filling.Scale(is.sign(negativeHoleChance)*is.logUniform(holeSizes)/size, true)
			}
			if seed%3 == 2 {
				filling.Scale(is.counterweight(), true)
			}
			holes[k] = form.SumOf(filling)
		}
		is.offer(is.Framed(holes))
	}
}

// counterweight returns a factor that may cancel the size of one of the template's own columns,
// as c must in exp(c()/T).
func (is *island) counterweight() float64 {
	sizes, template := []float64{1}, is.problem.Template
	for _, node := range template.Body {
		if node.Op == tree.Var && int(node.Index) < template.FirstCall && isUsable(is.variables[node.Index].rms) {
			sizes = append(sizes, is.variables[node.Index].rms, 1/is.variables[node.Index].rms)
		}
	}
	return pick(&is.random, sizes...)
}

// scoutHoles shares a scout's children among the holes. Each gets two turns, since errors in the others obscure it.
func (s *Search) scoutHoles(ctx context.Context, w *worker, children int) error {
	turns := w.openHoles()
	if len(turns) > 1 {
		turns = append(turns, turns...)
	}
	for _, hole := range turns {
		w.turnTo(hole)
		w.fillLibrary(&w.library, w.rows.len(), librarySize/min(len(turns), 2))
		if err := s.evolveScout(ctx, w, max(children/len(turns), leastHoleBatches*s.scoutBatch)); err != nil {
			return err
		}
	}
	return nil
}
