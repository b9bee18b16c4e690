package guided

import (
	"math"
	"slices"

	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/tree"
)

// insertion is the variation that looks at the residual. As in matching pursuit, a scan ranks the library's parts by
// how much of it each would explain at one site of the parent. See batch.Scans.
type insertion struct {
	move       move     // insertStep or pairStep
	parent     form.Sum // never edited, since it may have two children
	parentLoss float64  // 0 if the child gets no second try with a short step
	level      level
	site       int     // among the parent's sites of that level
	sign       float64 // of the site's value, for a join under a square
}

type level uint8

const (
	sumLevel level = iota
	termLevel
	factorLevel // the site is the factor's base
)

// listSites makes a form the island's root, and lists its sites.
func (is *island) listSites(s form.Sum) {
	is.root = s
	is.sites.Collect(&is.root)
}

func (b *breeder) siteOf(in *insertion) form.Site {
	return [...][]form.Site{b.sites.Sums, b.sites.Terms, b.sites.Factors}[in.level][in.site]
}

// planInsertions draws some sites of a parent, each with a way for a part to join it, and adds those to is.scans.
func (is *island) planInsertions(parent form.Sum, loss float64) {
	is.root = parent
	is.sites.Collect(is.varied(&is.root))
	is.parameters.Collect(parent)
	free := len(is.parameters.List)
	if free+2 > batch.MaxDirections {
		return
	}
	// A scan with more directions always looks better, so the scans that are compared agree on these.
	hasOffset, movesPowers := is.chance(offsetChance), !is.isConfined && !is.isPure && is.chance(movePowersChance)
	for range is.breadth.scansOn(is.sample) {
		in := insertion{move: insertStep.move, parent: parent, parentLoss: loss, sign: 1}
		site := is.chooseSite(&in)
		task := batch.ScanTask{Free: uint8(free), Kept: 1<<free - 1, Power: 1, Seed: uint32(is.stream.Uint64())}
		is.chooseJoin(&in, site, &task)

		atRoot := site.Owner == nil && !is.isConfined && (in.level == sumLevel || parent.Only() != nil)
		if task.Power != 1 {
			task.Secant = is.chance(secantChance) || atRoot && is.chance(rootSecantChance)
		}
		task.Offset = hasOffset && task.Join == batch.AddPart && task.Power == 1 && in.level == sumLevel
		isOneTerm := in.level == termLevel || in.level == sumLevel && site.Sum.Only() != nil
		count := min(len(is.logged), fullPowerLaw)
		if task.Join == batch.ReplaceSite {
			task.Kept &^= replacedParameters(site)
		} else if isOneTerm && movesPowers && free+2+count <= batch.MaxDirections {
			// A single term may have settled on wrong powers for want of the part, so they move too.
			task.FirstLog, task.Logs = uint16(len(is.held)+is.below(len(is.logged)-count+1)), uint8(count)
		}
		is.planScan(in, site, task)
	}
	is.requestScans(parent)
}

func (b *breeder) chooseSite(in *insertion) form.Site {
	switch wheel := b.spin(); {
	case wheel.within(sumSiteShare):
		if !b.chance(rootSiteChance) {
			in.site = b.below(len(b.sites.Sums))
		}
	case wheel.within(termSiteShare) || len(b.sites.Factors) == 0:
		in.level, in.site = termLevel, b.below(len(b.sites.Terms))
	default:
		in.level, in.site = factorLevel, b.below(len(b.sites.Factors))
	}
	return b.siteOf(in)
}

// planPair takes a simple part as the parent, however poor its fit, and looks for
// the part that completes it in y, 1/y or y^2. Two terms that largely cancel cannot
// be found one good step at a time.
func (is *island) planPair() {
	l := &is.library
	index := is.below(len(l.entries))
	for range pairDraws - 1 {
		if other := is.below(len(l.entries)); l.Costs[other] < l.Costs[index] {
			index = other
		}
	}
	task := batch.ScanTask{Power: is.allowedJoin(pick(&is.random, pairPowers...)), Seed: uint32(is.stream.Uint64())}
	task.Secant, task.Offset = task.Power != 1, task.Power == 1
	parent := is.TermOf(is.bracket(is.Unpack(l.entries[index].part)).To(inverse(task.Power), false))
	parent.Coef = is.sample.rows.Target[0] / float64(is.previewTerm(parent)[0])
	is.root = form.SumOf(parent)
	is.parameters.Collect(is.root)
	if len(is.parameters.List) == 0 && isUsable(math.Abs(parent.Coef)) {
		in := insertion{move: pairStep.move, parent: is.root, sign: math.Copysign(1, parent.Coef)}
		if task.Power == -1 {
			in.sign = 1
		}
		is.planScan(in, form.Site{Sum: &is.root}, task)
		is.requestScans(is.root)
	}
}

// planScan notes a scan of the parent in hand. Until that is compiled, the task's site is an index in is.scanned.
func (is *island) planScan(in insertion, site form.Site, task batch.ScanTask) {
	if task.Site = int16(slices.Index(is.scanned, site)); task.Site < 0 {
		task.Site, is.scanned = int16(len(is.scanned)), append(is.scanned, site)
	}
	is.planned, is.insertions = append(is.planned, task), append(is.insertions, in)
}

// requestScans compiles a parent once, and adds its scans to the batch. is.parameters must hold the parent's.
func (is *island) requestScans(parent form.Sum) {
	price, share := is.logUniform(partPrices)*math.Sqrt(toleranceRows/float64(is.sample.len())), is.scanShare
	if is.chance(narrowScanChance) {
		share /= narrowScanDivisor
	}
	instructions := is.compiler.AppendModel(&is.scans.Programs, parent, &is.parameters, is.scanned...)
	for _, task := range is.planned {
		task.Site, task.Price, task.Share = instructions[task.Site], float32(price), share
		is.scans.Add(task)
	}
	is.scanned, is.planned = is.scanned[:0], is.planned[:0]
}

// offerInsertions makes a child of the best scan of each parent.
func (is *island) offerInsertions() {
	programs, results := is.scans.List, is.scans.Results
	for i := 0; i < len(programs); {
		best := -1
		for parent := programs[i]; i < len(programs) && programs[i] == parent; i++ {
			if is.library.has(&results[i]) && (best < 0 || results[i].Score < results[best].Score) {
				best = i
			}
		}
		if best < 0 {
			continue
		}
		moves := is.counts.try(is.insertions[best].move)
		if int(results[best].Part) >= is.library.permanent {
			moves |= is.counts.try(lendStep.move)
		}
		is.offerChild(candidate{sum: is.insert(best, 1), scan: best + 1, moves: moves})
	}
}

// chooseJoin may pick a power other than 1, which lets the scan see a part that is
// linear only in 1/v, v^2 or log(v).
func (b *breeder) chooseJoin(in *insertion, site form.Site, task *batch.ScanTask) {
	switch wheel := b.spin(); {
	case wheel.within(joinShares[in.level].replace):
		task.Join, in.parentLoss = batch.ReplaceSite, 0
	case !wheel.within(joinShares[in.level].add):
		task.Join, task.Power = batch.MultiplyPart, pick(&b.random, joinPowers...)
	case in.level != factorLevel && b.chance(poweredSumChance):
		if sign := b.constantSign(site); sign != 0 && b.chance(squaredSumChance) {
			task.Power, in.sign = 2, sign
		} else if sign != 0 {
			task.Power = -1
		}
	}
	task.Power = b.allowedJoin(task.Power)
}

// allowedJoin returns the power, or 1 if the user's operators cannot spell its inverse.
func (b *breeder) allowedJoin(power int8) int8 {
	hasRoots := b.ops.Has(tree.Sqrt) || b.ops.Has(tree.Pow)
	if power < 0 && !b.ops.Has(tree.Div) || power == 0 && !b.ops.Has(tree.Exp) || power*power == 4 && !hasRoots {
		return 1
	}
	return power
}

// constantSign returns the sign of a sum or a term, or 0 if it changes.
func (b *breeder) constantSign(site form.Site) float64 {
	var values []float32
	if site.Term != nil {
		values = b.previewTerm(site.Term)
	} else {
		values = b.preview(*site.Sum)
	}
	sign := math.Copysign(1, float64(values[0]))
	for _, value := range values {
		if !(float64(value)*sign > 0) {
			return 0
		}
	}
	return sign
}

// replacedParameters returns a bit for each free number that goes with the site.
func replacedParameters(site form.Site) (mask uint32) {
	if site.Factor == nil {
		return termParameters(site.Term)
	}
	if site.Term.Free {
		mask = 1 << site.Term.Param
	}
	return mask | factorParameters(site.Factor)
}

func termParameters(t *form.Term) (mask uint32) {
	if t.Free {
		mask = 1 << t.Param
	}
	for f := t.First; f != nil; f = f.Next {
		mask |= factorParameters(f)
	}
	return mask
}

func factorParameters(f *form.Factor) (mask uint32) {
	if f.Free {
		mask = 1 << f.Param
	}
	for t := f.Arg.First; t != nil; t = t.Next {
		mask |= termParameters(t)
	}
	return mask
}
