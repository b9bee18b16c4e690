// Package spectrum finds a wave of many cycles in a signal, where descent cannot: each number of cycles has a minimum
// of its own. The rows may be spaced in any way. The phase is a sum of a few parts, each a product of a few atoms.
//
// A periodogram finds the rate of one part (periodogram.go), and periodograms of lag products find those of two or
// three (lag.go). A polynomial is sought where a factor of it is small (factor.go).
// Phase continuation and matching pursuit then complete the best find (track.go and follow.go).
package spectrum

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/gpreg/gpreg/internal/run"
)

const (
	searchRows  = 1024 // on which all but the plain atoms are scanned
	leastWindow = 12   // rows
	leastZoomed = 24   // rows of a window that is not the whole signal
	partsAtOnce = 12   // A search can end early only between such rounds.
	zoom        = 4    // Each window has this many times fewer rows than the last, and so reaches faster waves.

	smallGrid, largeGrid, cellsPerRow = 1024, 4096, 4
	wideCells                         = 32_768 // for all the plain atoms

	leastCycles             = 2.5 // Descent finds a slower wave.
	hintPower               = 9   // A lower peak of lag products is not worth the scans that would test it.
	rateNats                = 2   // for the order of magnitude of a rate; the rest of its price is the logarithm of its cycles
	falseAlarmNats          = 7   // that a wave must gain beyond its price
	clearShare, clearCycles = 0.12, 4
	wholeShare              = 0.8 // A wave that explains this share of the signal leaves no room for a better one.
)

// Wave is sin(Phase + the sum of the parts at their rates), times some positive amplitude.
type Wave struct {
	Parts []Part
	Rates []float64
	Phase float64

	// These are set only by Find.
	Evidence float64 // in nats, beyond its price
	IsClear  bool    // It is too strong and too fast to be a side lobe of a smooth misfit.
}

// Effort says how far a search goes beyond the plain atoms, alone and in pairs.
type Effort struct {
	Parts  int  // that are drawn, and tried alone and with each simple part
	IsDeep bool // Each is tried with two others as well.
	// IsLinear keeps the phase to the plain atoms, which are then scanned up to thousands of cycles however few the rows.
	IsLinear bool
	// IsSquared says that the signal follows the square of the wave, which has twice its rates.
	IsSquared bool
}

// Finder finds waves over one set of atoms. It serves one goroutine.
type Finder struct {
	Pool *run.Pool // shares out the parts of a search; at first it has one thread

	ctx    context.Context
	random *rand.Rand
	atoms  []Atom
	parts  func() []Part // cheapest first
	plain  []*axis       // on all rows
	simple []*axis       // the plain atoms and then their squares, on the first rows
	first  []int         // those rows

	aliasRates []float64 // of each atom; see axis.aliasRate

	signal   []float64
	values   []complex128 // the signal
	best     track
	isLinear bool
	places   []float64 // scratch memory
}

// NewFinder takes finite atoms, whose rows are in random order. The plain atoms must be the cheapest.
// Once ctx has ended, the finder finds nothing.
func NewFinder(ctx context.Context, atoms []Atom, random *rand.Rand) *Finder {
	f := &Finder{Pool: run.NewPool(1), ctx: ctx, random: random, atoms: atoms, aliasRates: make([]float64, len(atoms))}
	rows := len(atoms[0].Values)
	for row := range min(rows, searchRows) {
		f.first = append(f.first, row)
	}
	for k, atom := range atoms {
		if atom.IsPlain {
			f.plain, f.simple = append(f.plain, f.newAxis(Part{k}, rows)), append(f.simple, f.newAxis(Part{k}, len(f.first)))
		}
	}
	for _, a := range f.plain {
		f.aliasRates[a.part[0]] = a.aliasRate()
		square := slices.Repeat(a.part, 2)
		f.simple = append(f.simple, &axis{part: square, column: f.column(nil, square, len(f.first))})
	}
	f.parts = sync.OnceValue(f.listParts)
	return f
}

// Find returns the strongest wave in a signal, if that is significant after all the parts and rates that could have
// been tried. The wave's amplitude should be about even.
func (f *Finder) Find(signal []float64, effort Effort) (_ Wave, ok bool) {
	if len(signal) < leastWindow {
		return Wave{}, false
	}
	f.isLinear = effort.IsLinear
	f.signal, f.values, f.best = slices.Clone(signal), f.values[:0], track{price: math.Inf(1)}
	floats.AddConst(-floats.Sum(signal)/float64(len(signal)), f.signal)
	for _, z := range f.signal {
		f.values = append(f.values, complex(z, 0))
	}
	isOver := func() bool { return f.ctx.Err() != nil || f.shareOfAll(f.best) > wholeShare && f.isSignificant(f.best) }
	cells := largeGrid
	for effort.IsLinear && (cells < cellsPerRow*len(signal) || cells*len(f.plain) < wideCells) {
		cells *= 4
	}
	for k, a := range f.plain {
		if f.scanOne(a, cells); !isOver() {
			f.scanTwo(f.simple[k])
		}
	}
	for parts := range slices.Chunk(f.drawParts(effort.Parts), partsAtOnce) {
		if !isOver() {
			f.scanParts(parts, effort.IsDeep)
		}
	}
	if f.best.rows == nil || !f.isSignificant(f.best) {
		return Wave{}, false
	}
	var parts []Part // that may join the phase
	if !effort.IsLinear {
		if parts = f.parts(); effort.Parts == 0 || !f.isClear(f.best) {
			parts = parts[:min(len(parts), 2*len(f.simple)+effort.Parts)]
		}
	}
	t := f.follow(f.withRedundancy(f.best), parts)
	if effort.IsSquared {
		floats.Scale(0.5, t.Rates)
		t.Phase = t.Phase/2 + math.Pi/4
	}
	t.Evidence, t.IsClear = t.evidence(), f.isClear(t)
	return t.Wave, f.ctx.Err() == nil && f.cyclesOf(t) > leastCycles
}

// scanParts tries the phases that hold one of some parts. Each part has a copy of the finder, so the result does not
// depend on the threads.
func (f *Finder) scanParts(parts []Part, isDeep bool) {
	bests, seed := make([]track, len(parts)), f.random.Uint64()
	f.Pool.All(len(parts), func(i int) {
		own := *f
		own.random, own.places = rand.New(rand.NewPCG(seed, uint64(i))), nil
		a := own.newAxis(parts[i], len(own.first))
		own.scanOne(a, largeGrid)
		if own.scanTwo(a); isDeep {
			own.scanThree(a)
			own.scanFactor(own.drawFactor())
		}
		bests[i] = own.best
	})
	for _, t := range bests {
		if t.evidence() > f.best.evidence() {
			f.best = t
		}
	}
}

// scanOne tries the phases that are one part, on all of an axis and on ever smaller windows where its rows are densest.
func (f *Finder) scanOne(a *axis, cells int) {
	for count := len(a.order); f.ctx.Err() == nil && (count == len(a.order) || count >= leastZoomed); count /= zoom {
		rows, span := densest(a.column, a.order, count)
		places, values := make([]float64, len(rows)), make([]complex128, len(rows))
		for i, row := range rows {
			places[i], values[i] = a.column[row], f.values[row]
		}
		// On few rows even a pure wave has a low peak, as its power is at most half their number.
		for _, p := range peaksOf(cells, places, values, span, leastCycles, min(hintPower, float64(count)/8)) {
			if p.rate > 0 && p.power > nearTop*(f.best.power()-f.best.price) {
				f.propose(track{rows: rows}.with(a.part, p.rate))
			}
		}
	}
}

// propose keeps a track if it is the best so far.
func (f *Finder) propose(t track) {
	if t = f.lock(t); t.evidence() > f.best.evidence() && f.cyclesOf(t) > leastCycles {
		f.best = t
	}
}

func (f *Finder) shareOfAll(t track) float64 {
	return t.share * float64(len(t.rows)) / float64(len(f.signal))
}

func (f *Finder) isClear(t track) bool {
	return f.shareOfAll(t) > clearShare && f.cyclesOf(t) > clearCycles
}

// cyclesOf counts them over the bulk of the rows.
func (f *Finder) cyclesOf(t track) float64 {
	_, span := bulk(f.angles(t.Wave, f.first[:min(len(f.first), bulkRows)]))
	return span / (2 * math.Pi)
}

// Cycles returns how many cycles a wave makes over some angles. It is their range over 2*pi if they are evenly spread,
// and a few far ones add little to it.
func Cycles[T float32 | float64](angles []T) float64 {
	var mean, deviation float64
	for _, angle := range angles {
		mean += float64(angle) / float64(len(angles))
	}
	for _, angle := range angles {
		deviation += math.Abs(float64(angle)-mean) / float64(len(angles))
	}
	return 4 * deviation / (2 * math.Pi)
}
