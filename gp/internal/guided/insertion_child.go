package guided

import (
	"math"
	"math/bits"

	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/tree"
)

// insert returns the child of scan i, at a share of the solved step.
func (is *island) insert(i int, share float64) form.Sum {
	in, task, result := &is.insertions[i], &is.scans.Tasks[i], &is.scans.Results[i]
	is.root = is.Clone(in.parent)
	is.sites.Collect(is.varied(&is.root))
	is.parameters.Collect(is.root)
	site, steps := is.siteOf(in), result.Steps[:]
	next := func() float64 {
		step := share * float64(steps[0])
		steps = steps[1:]
		return step
	}

	gain, offset := 1.0, 0.0
	if task.Join != batch.ReplaceSite {
		gain += next()
	}
	if task.Offset {
		offset = next()
	}
	for kept := task.Kept; kept != 0; kept &= kept - 1 {
		j := bits.TrailingZeros32(kept)
		value := is.parameters.List[j].Value()
		*value = batch.Stepped(*value, next(), is.parameters.ByRatio>>j&1 != 0)
	}
	old := *site.Sum
	switch in.level {
	case termLevel:
		old = form.SumOf(is.Fixed(1))
		old.First.Become(site.Term)
	case factorLevel:
		old = form.SumOf(is.baseOf(site.Factor))
	}
	for k := range int(task.Logs) {
		index := is.logged[int(task.FirstLog)-len(is.held)+k]
		old.First.Times(is.Variable(index).To(next()*inverse(task.Power), true)).Free = true
	}

	entry := &is.library.entries[result.Part]
	part := is.loosened(is.Unpack(entry.part).First)
	part.Coef, part.Free = share*float64(result.Coef)/entry.scale, true
	switch grown := is.joined(task, old, part, in.sign, gain, offset); in.level {
	case sumLevel:
		*site.Sum = grown
	case termLevel:
		site.Term.Become(is.TermOf(is.bracket(grown)))
	case factorLevel:
		site.Factor.Become(is.bracket(grown).To(site.Factor.Power, site.Factor.Free))
	}
	return is.root
}

// inverse returns the power that undoes a join, where 0 stands for the logarithm.
func inverse(power int8) float64 {
	if power == 0 {
		return 1
	}
	return 1 / float64(power)
}

// loosened often lets the fit move the numbers inside a part, which may be only
// near the right one.
func (b *breeder) loosened(part *form.Term) *form.Term {
	switch wheel := b.spin(); {
	case part.IsConstant():
	case wheel.within(loosePowersShare):
		t := part
		if part.Only() != nil && !part.First.IsVariable() {
			t = part.First.Arg.First
			if t.IsConstant() {
				t = t.Next
			}
		}
		b.freePowers(t, b.chance(looseAbsentChance))
	case wheel.within(looseCoefsShare):
		b.freeCoefs(form.Sum{First: part}, 0)
	}
	return part
}

// joined returns the site's new value, as batch.Join defines it.
func (b *breeder) joined(task *batch.ScanTask, old form.Sum, part *form.Term, sign, gain, offset float64) form.Sum {
	switch q := task.Power; {
	case task.Join == batch.ReplaceSite:
		return form.SumOf(part)
	case task.Join == batch.MultiplyPart && q == 0:
		return form.SumOf(b.Free(math.Exp(gain - 1)).Times(b.bracket(old)).Times(b.Call(tree.Exp, form.SumOf(part))))
	case task.Join == batch.MultiplyPart:
		return form.SumOf(b.TermOf(b.bracket(old)).Times(b.Group(b.Free(gain), part).To(inverse(q), false)))
	case q == 1:
		old.Scale(gain, true)
		old.Add(part)
		if offset != 0 {
			old.Add(b.Free(offset))
		}
		return old
	}
	old.Scale(sign, false)
	raised := b.Free(gain).Times(b.bracket(old).To(float64(task.Power), false))
	return form.SumOf(b.Free(sign).Times(b.Group(raised, part).To(inverse(task.Power), false)))
}
