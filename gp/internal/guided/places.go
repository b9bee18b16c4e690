package guided

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/gpreg/gpreg/gp/internal/rules"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/tree"
)

// A peak, a kink or a step is found by descent only from near its place. This task scans a grid of places against the
// residual, adds the best part, fits the whole formula and scans again. That is orthogonal matching pursuit, with a
// beam, and with the backward pass of MARS. The families of parts are in places_families.go.

const (
	placeRows                 = 512
	firstPursuit, pursuitGap  = 2, 4 // generations; each of the first few has a pursuit, and later one in so many
	pursuitBeam, pursuitSteps = 5, 7
	mostAxes, innerAxes       = 8, 2 // the variables that are scanned, and the parts such as x/y that are drawn besides
	alikeLosses               = 0.01 // Forms whose losses differ by a smaller share are mostly one form, with a needless part.
	innerAxesChance           = 0.5
	seededPursuitChance       = 0.5 // that a later pursuit starts from forms of the archive, and not from a plane
)

// pursuesPlaces gives each family one task of a generation. Most exact laws have been found before the first.
func (s *Search) pursuesPlaces(t *task) bool {
	return t.index < len(families) && isEarlyOrEvery(s.status.Generations-firstPursuit, pursuitGap) && s.mayAddParts()
}

func (s *Search) pursuePlaces(ctx context.Context, w *worker, t *task) error {
	for k := t.index; k < len(families); k += s.islands {
		f := &families[k]
		// Each group has its own numbers, and the place of a step cannot be fitted along with them.
		if f.needs&^w.ops != 0 || f.needs.Has(tree.Step) && s.groups != nil || w.off.has(f.move) {
			continue
		}
		if err := w.counted(f.move, func() error { return s.pursue(ctx, w, t, f) }); err != nil {
			return err
		}
	}
	return nil
}

// pursue is a scout whose children all come from one family of parts and a plain baseline.
func (s *Search) pursue(ctx context.Context, w *worker, t *task, f *family) error {
	w.moveTo(&w.view.archival, t.found)
	s.choosePool(w, t)
	s.drawOwnRows(w, placeRows)
	if err := s.startScout(w, s.problem.MaxSize); err != nil {
		return err
	}
	defer w.rows.device.Release()
	w.enforced = rules.OfWriting
	// The first pursuit is the plainest, since a wrong axis or parent may fit well enough to mislead it.
	isLater := s.status.Generations > firstPursuit
	var best *member
	if isLater && w.chance(innerAxesChance) {
		best, _ = s.shortest()
	}
	axes := w.drawAxes(best)
	w.grids = slices.Grow(w.grids[:0], len(f.grids))[:len(f.grids)]
	for k, parts := range f.grids {
		w.fillGrid(&w.grids[k], axes, parts)
	}

	if isLater && len(t.found.Members) > 0 && w.chance(seededPursuitChance) {
		w.selector.begin(t.found, &fewRowsPolicy)
		for range pursuitBeam {
			w.offer(w.Unpack(w.selector.choose(&w.random).Form))
		}
	} else {
		plane := form.SumOf(w.Free(1))
		w.offer(w.Clone(plane))
		for _, j := range w.pool {
			plane.Add(w.Free(1).Times(w.Variable(j)))
		}
		w.offer(plane)
	}
	if err := w.fitQueue(ctx); err != nil {
		return err
	}
	least := math.Inf(1)
	for range pursuitSteps {
		w.Release(form.Mark{})
		parents, length := w.nextBeam()
		if length > least-leastImprovement {
			break
		}
		least = length
		if err := w.extend(ctx, parents, f); err != nil {
			return err
		}
	}
	return s.promote(ctx, w, t, false)
}

// nextBeam returns the forms with the shortest descriptions that have had no children, and the least of their lengths.
func (is *island) nextBeam() (parents []form.Sum, least float64) {
	type option struct {
		*member
		sum    form.Sum
		length float64
	}
	var options []option
	for i := range is.population.Members {
		if m := &is.population.Members[i]; m.Visits == 0 && is.population.bestLoss() > is.sample.exact {
			s := is.Unpack(m.Form)
			options = append(options, option{m, s, is.problem.Length(is.problem.Measure(s), m.Loss, is.sample.count)})
		}
	}
	slices.SortStableFunc(options, func(a, b option) int { return cmp.Compare(a.length, b.length) })
	least = math.Inf(1)
	var losses []float64
	for _, o := range options {
		if len(parents) == pursuitBeam {
			break
		}
		isAlike := func(loss float64) bool { return math.Abs(o.Loss-loss) < alikeLosses*loss }
		if o.Visits = 1; !slices.ContainsFunc(losses, isAlike) {
			parents, losses, least = append(parents, o.sum), append(losses, o.Loss), min(least, o.length)
		}
	}
	return parents, least
}
