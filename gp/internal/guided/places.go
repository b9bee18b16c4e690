package guided

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/gpreg/gpreg/gp/internal/criterion"
	"github.com/gpreg/gpreg/gp/internal/rules"
	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/tree"
)

// A peak, a kink or a step is found by descent only from near its place. This task scans a grid of places against the
// residual, adds the best part, fits the whole formula and scans again. That is orthogonal matching pursuit, with a
// beam, and with the backward pass of MARS. The families of parts are in families.go.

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
	age, p := s.status.Generations-firstPursuit, s.problem
	isDue := age >= 0 && (age < pursuitGap || age%pursuitGap == 0) && t.index < len(families)
	return isDue && p.CanScale() && !p.Rules.IsStrict() && s.archive.bestLoss() > max(nearlyExact, s.solvedLoss)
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
	w.rows.fill(s.problem, &w.view.columns, drawRows(s.problem, &w.random, s.someGroup(&w.random), placeRows))
	if err := s.startScout(w, s.problem.MaxSize); err != nil {
		return err
	}
	defer w.rows.device.Release()
	w.enforced = rules.OfWriting
	// The first pursuit is the plainest, since a wrong axis or parent may fit well enough to mislead it.
	isLater := s.status.Generations > firstPursuit
	axes := w.drawAxes(isLater && w.chance(innerAxesChance))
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

// extend fits the children of some parents: with one more part, with one fewer, and as the family varies them.
func (w *worker) extend(ctx context.Context, parents []form.Sum, f *family) error {
	for k := range w.grids {
		if err := w.offerBestParts(ctx, parents, &w.grids[k]); err != nil {
			return err
		}
	}
	for _, parent := range parents {
		w.offer(w.Clone(parent)) // Its fit may have been cut short.
		w.offerRemovals(parent)
		if f.vary != nil {
			f.vary(&w.island, parent)
		}
	}
	if err := w.fitQueue(ctx); err != nil {
		return err
	}
	return w.moveSteps(ctx, func(_ int, m *member) bool { return m.Visits == 0 })
}

// offerRemovals offers a parent without each of its terms, and without one factor of each product.
func (is *island) offerRemovals(parent form.Sum) {
	for k := range parent.Len() {
		if parent.Only() == nil {
			child := is.Clone(parent)
			child.Remove(termAt(child, k))
			is.offer(child)
		}
		if termAt(parent, k).Len() > 1 {
			child := is.Clone(parent)
			t := termAt(child, k)
			t.Remove(is.anyFactor(t))
			is.offer(child)
		}
	}
}

// offerBestParts scans a library for the best part to add to each parent, and the best by which to multiply one of
// its terms.
func (is *island) offerBestParts(ctx context.Context, parents []form.Sum, l *library) error {
	type join struct {
		parent form.Sum
		term   int // or -1 for a part that is added
	}
	var joins []join
	is.scans.Reset()
	for _, parent := range parents {
		is.parameters.Collect(parent)
		free := len(is.parameters.List)
		if free+2 > batch.MaxDirections {
			continue
		}
		for _, k := range [...]int{-1, is.below(parent.Len())} {
			task := batch.ScanTask{Free: uint8(free), Kept: 1<<free - 1, Power: 1, Share: math.MaxUint8, Offset: k < 0}
			task.Price = 2 * criterion.NodeNats / float32(is.sample.len())
			site := form.Site{Sum: &parent}
			if k >= 0 {
				task.Join, site.Term = batch.MultiplyPart, termAt(parent, k)
				if site.Term.IsConstant() {
					continue
				}
			}
			task.Site = is.compiler.AppendModel(&is.scans.Programs, parent, &is.parameters, site)[0]
			is.scans.Add(task)
			joins = append(joins, join{parent, k})
		}
	}
	if err := is.sample.device.Scan(ctx, &is.scans, &l.Library); err != nil {
		return err
	}
	for i, j := range joins {
		result := &is.scans.Results[i]
		if result.Part < 0 || int(result.Part) >= len(l.entries) {
			continue
		}
		entry := &l.entries[result.Part]
		part := func() *form.Term {
			t := is.Unpack(entry.part).First
			t.Coef, t.Free = float64(result.Coef)/entry.scale, true
			return t
		}
		child := is.Clone(j.parent)
		if j.term < 0 {
			child.AddAll(form.SumOf(part(), is.Free(faintCoef)))
		} else {
			alone := is.Clone(j.parent)
			termAt(alone, j.term).TimesAll(part())
			is.offer(alone)
			termAt(child, j.term).Times(is.Group(is.Free(1+float64(result.Steps[0])), part()))
		}
		is.offer(child)
	}
	return nil
}

func termAt(s form.Sum, k int) *form.Term {
	t := s.First
	for range k {
		t = t.Next
	}
	return t
}

// axis is a variable or a small sum along which places are scanned.
type axis struct {
	sum    form.Packed
	sorted []float64 // its values on the island's rows
}

// at returns a quantile of the axis. A grid of quantiles suits any spacing of the rows.
func (a *axis) at(share float64) float64 {
	position := share * float64(len(a.sorted)-1)
	below := int(position)
	above := min(below+1, len(a.sorted)-1)
	return a.sorted[below] + (position-float64(below))*(a.sorted[above]-a.sorted[below])
}

func (is *island) axisOf(s form.Sum) axis {
	values := is.valuesOf(s, is.sample.rows.Variables)
	slices.Sort(values)
	return axis{form.Pack(nil, s), values}
}

// drawAxes returns variables of the pool, and if asked a few simple parts in them.
func (is *island) drawAxes(withInner bool) (axes []axis) {
	for len(is.pool) > mostAxes {
		k := is.below(len(is.pool))
		is.pool = slices.Delete(is.pool, k, k+1)
	}
	for _, j := range is.pool {
		axes = append(axes, is.axisOf(form.SumOf(is.variableTerm(j))))
	}
	for k := 0; withInner && k < min(innerAxes, len(is.pool)); k++ {
		var inner form.Sum
		switch i, j := is.randomVariable(), is.randomVariable(); {
		case i == j:
			inner = form.SumOf(is.apply(tree.Log, is.variableTerm(i)))
		case is.coin():
			inner = is.difference(i, j, is.sign(subtractChance))
		default:
			inner = form.SumOf(is.plainMonomial(2, 0))
		}
		if a := is.axisOf(inner); a.at(1)-a.at(0) < math.Inf(1) {
			axes = append(axes, a)
		}
	}
	return axes
}

// fillGrid fills a library with the parts of each axis.
func (is *island) fillGrid(l *library, axes []axis, parts grid) {
	is.stock(l, is.sample.len(), 0, func(_ *library, _ int, offer func(*form.Term)) {
		for i := range axes {
			parts(&is.breeder, &axes[i], len(axes), func(f *form.Factor) { offer(is.TermOf(f)) })
		}
	})
}
