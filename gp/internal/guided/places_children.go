package guided

import (
	"context"
	"math"

	"github.com/gpreg/gpreg/gp/internal/criterion"
	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/form"
)

// extend fits the children of some parents: with one more part, with one fewer, and as the family varies them.
func (w *worker) extend(ctx context.Context, parents []form.Sum, f *family) error {
	for k := range w.grids {
		if err := w.offerBestParts(ctx, parents, &w.grids[k]); err != nil {
			return err
		}
	}
	for _, parent := range parents {
		w.offer(w.Clone(parent)) // Its fit may have been cut short.
		w.offerEachRemoval(parent)
		if f.vary != nil {
			f.vary(&w.island, parent)
		}
	}
	if err := w.fitQueue(ctx); err != nil {
		return err
	}
	return w.moveSteps(ctx, func(_ int, m *member) bool { return m.Visits == 0 })
}

// offerEachRemoval offers a parent without each of its terms, and without one factor of each product.
func (is *island) offerEachRemoval(parent form.Sum) {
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
		if !l.has(result) {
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
