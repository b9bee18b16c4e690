package guided

import (
	"math"
	"slices"

	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/internal/vec"
	"github.com/gpreg/gpreg/tree"
)

// library is a stock of small parts with distinct values on an island's rows.
type library struct {
	batch.Library
	entries   []entry
	nodes     form.Packed // the memory of their parts
	permanent int         // how many entries stay; later ones are lent, and displace each other
	borrowed  int         // the most lent entries
	prints    map[uint32]struct{}

	// Parts are evaluated a batch at a time.
	pending  []pendingPart
	programs batch.Programs
	values   []float32
}

type entry struct {
	part  form.Packed
	scale float64 // its values are stored divided by this
}

type pendingPart struct {
	sum  form.Sum
	cost int
}

// fillLibrary fills the library with about size parts, the simplest first.
func (b *breeder) fillLibrary(l *library, rows, size int) { b.stock(l, rows, size, b.listLawParts) }

// stock fills a library with a constant, the variables, and whatever a list offers.
func (b *breeder) stock(l *library, rows, size int, list func(l *library, size int, offer func(*form.Term))) {
	l.Rows = batch.RoundUp(rows, vec.Block)
	l.permanent, l.borrowed = math.MaxInt/2, max(size/borrowedFraction, 2*batch.LibraryWidth)
	room := size + l.borrowed + batch.LibraryWidth
	l.Values, l.entries = slices.Grow(l.Values[:0], room*l.Rows), slices.Grow(l.entries[:0], room)
	l.Costs, l.nodes = l.Costs[:0], slices.Grow(l.nodes[:0], room*nodesPerPart)
	if l.prints == nil {
		l.prints = make(map[uint32]struct{}, 2*size)
	}
	clear(l.prints)
	mark := b.Mark()
	offer := func(part *form.Term) {
		b.queuePart(l, part)
		if len(l.pending) == 0 {
			b.Release(mark)
		}
	}

	offer(b.Fixed(1))
	for _, index := range b.held {
		if b.isConfined && !slices.Contains(b.pool, index) {
			continue
		}
		if len(b.held) <= size/2 || b.chance(float64(size/2)/float64(len(b.held))) {
			offer(b.variableTerm(index))
		}
	}
	list(l, size, offer)
	b.evaluatePending(l)
	b.Release(mark)
	l.permanent = len(l.entries)
}

func (l *library) len() int { return len(l.entries) + len(l.pending) }

// has reports whether a scan found a part.
func (l *library) has(result *batch.ScanResult) bool {
	return result.Part >= 0 && int(result.Part) < len(l.entries)
}

// endCore marks the parts so far as the simplest, which scans look at most often.
func (l *library) endCore() { l.CoreGroups = (l.len() + batch.LibraryWidth - 1) / batch.LibraryWidth }

// listLawParts offers the parts that are common in the laws of science.
func (b *breeder) listLawParts(l *library, size int, offer func(*form.Term)) {
	// The variables may fill half of a library, the 6n or so functions of one a quarter, and the 4n^2 of two a half.
	sometimes := func(share float64) func(*form.Term) {
		return func(part *form.Term) {
			if b.chance(share) {
				offer(part)
			}
		}
	}
	n := float64(len(b.pool))
	b.functionsOfOne(sometimes(float64(size) / 4 / (6 * n)))
	b.functionsOfMotifs(sometimes(float64(size) / motifLibrary))
	l.endCore()
	if len(b.pool) <= enumeratedPool {
		b.functionsOfTwo(sometimes(float64(size) / 2 / (4 * n * n)))
	}
	size = min(size, partsPerVariable*(len(b.pool)+2))
	for tries := 0; tries < triesPerPart*size && l.len() < size; tries++ {
		offer(b.randomPart())
	}
}

func (b *breeder) mayBeAngle(index int) bool { return b.variables[index].deviation < angleDeviation }

func (b *breeder) functionsOfOne(offer func(*form.Term)) {
	for _, i := range b.pool {
		for _, power := range []float64{-1, 2, -2} {
			offer(b.TermOf(b.Variable(i).To(power, false)))
		}
		for _, op := range []tree.Op{tree.Sin, tree.Cos, tree.Tan, tree.Log, tree.Abs} {
			if b.ops.Has(op) && (op == tree.Log || op == tree.Abs || b.mayBeAngle(i)) {
				offer(b.apply(op, b.variableTerm(i)))
			}
		}
		for _, op := range b.own {
			offer(b.apply(op, b.variableTerm(i)))
		}
	}
}

func (b *breeder) functionsOfTwo(offer func(*form.Term)) {
	for _, i := range b.pool {
		for _, j := range b.pool {
			product := func(p, q float64) *form.Term {
				return b.TermOf(b.Variable(i).To(p, false)).Times(b.Variable(j).To(q, false))
			}
			if i != j {
				offer(product(1, -1))
				offer(product(2, -2))
			}
			for _, op := range b.kinks {
				if i != j && op.IsOwn() {
					offer(b.apply(op, b.variableTerm(i), b.variableTerm(j)))
				}
			}
			if i < j {
				offer(product(1, 1))
				offer(b.TermOf(b.bracket(b.difference(i, j, -1)).To(2, false)))
				offer(b.apply(tree.Log, product(1, -1)))
			}
			if i < j && b.mayBeAngle(i) && b.mayBeAngle(j) {
				offer(b.TermOf(b.Call(tree.Sin, b.difference(i, j, -1))))
				offer(b.TermOf(b.Call(tree.Cos, b.difference(i, j, -1))))
			}
		}
	}
}

// queuePart queues a part for the library. Its nodes must last until the queue is empty.
func (b *breeder) queuePart(l *library, part *form.Term) {
	s := form.SumOf(part)
	b.Simplify(&s)
	if s.Only() == nil {
		return
	}
	s.First.Coef, s.First.Free = 1, false
	m := form.Measure(s, b.ops)
	if m.Needs&^b.ops == 0 && m.Nesting <= maxNesting && (!b.isPure || b.isDimensionless(s)) {
		b.compiler.AppendTerm(&l.programs, s.First)
		l.pending = append(l.pending, pendingPart{s, m.Complexity()})
		if len(l.pending) == pendingParts {
			b.evaluatePending(l)
		}
	}
}

// A part's fingerprint is its dot product with printWeights, which need only be irregular.
var ones, printWeights = func() (ones, weights [vec.Block]float32) {
	for i := range weights {
		ones[i], weights[i] = 1, 1+0.37*float32(i*i%29)
	}
	return ones, weights
}()

// evaluatePending keeps the queued parts, except those that are undefined on some
// row or are a multiple of one met before.
func (b *breeder) evaluatePending(l *library) {
	if len(l.pending) == 0 {
		return
	}
	l.values = slices.Grow(l.values[:0], len(l.pending)*l.Rows)[:len(l.pending)*l.Rows]
	b.table.Values(&l.programs, l.Rows, l.values)
	moments := vec.Best[float32]().Moments
	for i, part := range l.pending {
		values := l.values[i*l.Rows:][:l.Rows]
		_, squares, cross := moments(values, printWeights[:], ones[:], 0)
		if !(squares > leastEnergy && squares < mostEnergy) {
			continue
		}
		scale := math.Sqrt(float64(squares) / float64(l.Rows))
		fingerprint := math.Float32bits(float32(math.Abs(float64(cross))/scale/float64(l.Rows)+printOffset)) >> printSlack
		if _, met := l.prints[fingerprint]; met {
			continue
		}
		l.prints[fingerprint] = struct{}{}

		index, start := l.place(&b.random), len(l.nodes)
		l.nodes = form.Pack(l.nodes, part.sum)
		l.entries[index] = entry{slices.Clip(l.nodes[start:]), scale}
		l.Costs[index] = float32(part.cost)
		column, unit := l.Column(index), float32(1/scale)
		for row, value := range values {
			column[row*batch.LibraryWidth] = value * unit
		}
	}
	l.pending = l.pending[:0]
	l.programs.Reset()
}

// place returns the index for a new part.
func (l *library) place(r *random) int {
	index := len(l.entries)
	if index >= l.permanent+l.borrowed {
		return l.permanent + r.below(l.borrowed)
	}
	l.entries = slices.Grow(l.entries, 1)[:index+1]
	if index%batch.LibraryWidth == 0 {
		l.Values = append(l.Values, make([]float32, batch.LibraryWidth*l.Rows)...)
		for range batch.LibraryWidth {
			l.Costs = append(l.Costs, vacantCost)
		}
	}
	return index
}
