package guided

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/form"
)

const (
	scannedShare     = 0.75              // of the children of a forward step
	removalsPerChild = 1.5               // A backward step has more children, since they need no scan.
	walkScanShare    = math.MaxUint8 / 2 // of the dictionary, so that two scans of one site differ
	mostWalkScans    = 12                // for each child
	// A part is a new term, or multiplies a term, or replaces a term or a factor. The rest join an inner sum or a factor.
	newTermShare, productJoinShare, exchangeTermShare, exchangeFactorShare = 0.28, 0.25, 0.12, 0.12
)

// plainJoinPowers make a factor of 1 + c*part, of its reciprocal or of exp(c*part).
var plainJoinPowers = []int8{1, 1, 1, 1, -1, 0}

// offerAdditions queues about count children. Most have a part added or exchanged by a scan, and the others are mutants.
func (k *walk) offerAdditions(ctx context.Context, count int) error {
	k.selector.begin(k.population, k.sample.policy())
	k.lend()
	k.evaluatePending(&k.library)
	scanned := int(scannedShare * float64(count))
	for range count - scanned {
		k.offerMutant(&member{Form: k.here.form})
	}
	k.planPlainInsertions(scanned * min(k.breadth.scansOn(k.sample), mostWalkScans))
	if err := k.sample.device.Scan(ctx, &k.scans, &k.library.Library); err != nil {
		return err
	}
	results, order := k.scans.Results, make([]int, len(k.scans.Results))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(results[a].Score, results[b].Score) })
	for _, i := range order {
		if scanned > 0 && k.library.has(&results[i]) {
			if child, isPlain := k.flattened(k.insert(i, 1)); isPlain {
				k.offerChild(candidate{sum: child, moves: k.counts.try(insertStep.move)})
				scanned--
			}
		}
	}
	return nil
}

// planPlainInsertions requests scans of the ways to join a part that are likely to keep a form plain.
func (k *walk) planPlainInsertions(count int) {
	k.scans.Reset()
	k.insertions, k.scanShare, k.root = k.insertions[:0], walkScanShare, k.Unpack(k.here.form)
	k.sites.Collect(&k.root)
	k.parameters.Collect(k.root)
	free := len(k.parameters.List)
	if free+2 > batch.MaxDirections {
		return
	}
	outerTerm := func() int {
		for {
			if i := k.below(len(k.sites.Terms)); k.sites.Terms[i].Owner == nil {
				return i
			}
		}
	}
	for range count {
		in := insertion{move: insertStep.move, parent: k.root, sign: 1}
		task := batch.ScanTask{Free: uint8(free), Kept: 1<<free - 1, Power: 1, Seed: uint32(k.stream.Uint64())}
		switch wheel := k.spin(); {
		case wheel.within(newTermShare) || len(k.sites.Factors) == 0:
			task.Offset = k.root.Constant() == nil && k.coin()
		case wheel.within(productJoinShare):
			in.level, in.site = termLevel, outerTerm()
			task.Join, task.Power = batch.MultiplyPart, k.allowedJoin(pick(&k.random, plainJoinPowers...))
		case wheel.within(exchangeTermShare):
			in.level, in.site, task.Join = termLevel, outerTerm(), batch.ReplaceSite
		case wheel.within(exchangeFactorShare):
			in.level, in.site, task.Join = factorLevel, k.below(len(k.sites.Factors)), batch.ReplaceSite
		case len(k.sites.Sums) > 1 && k.coin():
			in.site = 1 + k.below(len(k.sites.Sums)-1)
		default:
			in.level, in.site = factorLevel, k.below(len(k.sites.Factors))
		}
		site := k.siteOf(&in)
		if task.Join == batch.ReplaceSite {
			task.Kept &^= replacedParameters(site)
		}
		k.planScan(in, site, task)
	}
	k.requestScans(k.root)
}

// flattened multiplies out a bracket that has made a child too tangled, and reports whether the child is then plain
// enough. So t*(1 + c*part) becomes a new term, t times the part, as in Friedman's MARS.
func (k *walk) flattened(child form.Sum) (_ form.Sum, isPlain bool) {
	k.root = child
	if k.Simplify(&k.root); form.Tangle(k.root) <= k.tangle {
		return k.root, true
	}
	k.sites.Collect(&k.root)
	for _, site := range k.sites.Factors {
		isNested := slices.ContainsFunc(k.sites.Factors, func(inner form.Site) bool {
			return inner.Owner == site.Factor && !inner.Factor.IsVariable()
		})
		if isNested && site.Owner == nil && site.Factor.Power == 1 && k.MultiplyOut(site) {
			k.Simplify(&k.root)
			return k.root, form.Tangle(k.root) <= k.tangle
		}
	}
	return k.root, false
}

// offerRemovals queues children that each lack a term or a factor.
func (k *walk) offerRemovals(count int) {
	collect := func() { k.listSites(k.Unpack(k.here.form)) }
	collect()
	terms, factors := len(k.sites.Terms), len(k.sites.Factors)
	for i := range terms + factors {
		if !k.chance(removalsPerChild * float64(count) / float64(terms+factors)) {
			continue
		}
		if collect(); i < terms && k.sites.Terms[i].Sum.Only() == nil {
			k.sites.Terms[i].Sum.Remove(k.sites.Terms[i].Term)
			k.offer(k.root)
		} else if i >= terms && k.sites.Factors[i-terms].Term.Only() == nil {
			site := k.sites.Factors[i-terms]
			k.keepingSize(site.Term, 1, func() { site.Term.Remove(site.Factor) })
			k.offer(k.root)
		}
	}
}
