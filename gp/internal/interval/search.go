package interval

import (
	"container/heap"
	"math"
)

const (
	rounding   = 0x1p-50 // the error of a value, as a share of its size
	resolution = 0x1p-46 // the narrowest side that is split, as a share of its ends
	tightness  = 1e-9    // how near to the minimum a bound must come, as a share of the values' spread
)

// goal is the claim that a node, times a sign, is at least some bar throughout the region.
type goal struct {
	node      id
	sign, bar float64
	mode      mode
}

type mode int

const (
	exact      mode = iota
	strict          // The value must clear the bar by its rounding error.
	lenient         // It may miss by its rounding error, and have no value at some points, as a derivative may.
	minimising      // The bar sinks to the least value that is met, so the search finds the minimum.
)

// search is the state of a best-first branch and bound.
type search struct {
	goal
	order, slopeOrder []id      // the nodes that the goal needs, and the others that its gradient needs
	slopes            []id      // the derivative by each variable, or none
	isRepeated        []bool    // by variable
	paths             []uint8   // by node
	point             []float64 // After a refutation, this is the counterexample.
	suspect           []float64 // the point with the least value so far
	least, greatest   float64   // of the values that were met
	proven            float64   // the least bound of the boxes that are done
	sides             []Interval
	queue             queue
}

// cell is a box that waits to be split.
type cell struct {
	bound float64
	start int // of its sides
	split int // the variable to split
}

// queue is a heap with the lowest bound first. Among equals the newest is first, so that the search goes deep.
type queue []cell

func (q queue) Len() int      { return len(q) }
func (q queue) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q queue) Less(i, j int) bool {
	return q[i].bound < q[j].bound || q[i].bound == q[j].bound && q[i].start > q[j].start
}

// push and pop stand in for those of container/heap, which allocate.
func (q *queue) push(c cell) {
	*q = append(*q, c)
	heap.Fix(q, len(*q)-1)
}

func (q *queue) pop() cell {
	first := (*q)[0]
	heap.Pop(q)
	return first
}

func (q *queue) Push(c any) { *q = append(*q, c.(cell)) }
func (q *queue) Pop() any   { *q = (*q)[:len(*q)-1]; return nil }

// prove decides a goal over the whole box, and tightens what is known of its node.
// Unless the goal is proven, it leaves p.point at the counterexample or the most suspect point.
func (p *prover) prove(g goal) Verdict {
	known := p.known[g.node].signed(g.sign)
	if known.Low > g.bar || known.Low == g.bar && g.mode != strict {
		return Proven
	}
	verdict := p.branchAndBound(g)
	if verdict == Proven {
		p.known[g.node] = Interval{known.clamp(max(p.proven, g.bar)), known.High}.signed(g.sign)
	}
	return verdict
}

// minimum returns a lower bound on a finite node times a sign.
func (p *prover) minimum(i id, sign float64) float64 {
	known := p.known[i].signed(sign).Low
	if p.branchAndBound(goal{node: i, sign: sign, bar: infinity, mode: minimising}) == Refuted {
		return known
	}
	return max(known, min(p.proven, p.least))
}

// branchAndBound decides a goal over the region. Unless it refutes it, p.proven is then a bound for all the region.
func (p *prover) branchAndBound(g goal) Verdict {
	p.focus(g.node)
	p.goal, p.least, p.greatest, p.proven = g, infinity, -infinity, infinity
	p.suspect, p.queue = append(p.suspect[:0], p.point...), p.queue[:0]
	if p.isRefutedByCorners() {
		return Refuted
	}
	verdict, bound := Undecided, p.known[g.node].signed(g.sign).Low
	if p.budget > 0 {
		p.prepareSlopes()
		p.sides = append(p.sides[:0], p.region...)
		verdict = p.examine(0, bound)
	}
	for count := len(p.region); verdict == Proven && len(p.queue) > 0; {
		c := p.queue.pop()
		if bound = c.bound; p.mode == minimising && bound >= p.bar {
			p.proven = min(p.proven, bound)
			break
		}
		if p.budget < 2 {
			verdict = Undecided
			copy(p.point, p.suspect)
			break
		}
		twin := len(p.sides)
		p.sides = append(p.sides, p.sides[c.start:c.start+count]...)
		p.sides[c.start+c.split], p.sides[twin+c.split] = p.variables[c.split].halves(p.sides[twin+c.split])
		if verdict = p.examine(c.start, bound); verdict == Proven {
			verdict = p.examine(twin, bound)
		}
	}
	if verdict == Undecided {
		p.proven = min(p.proven, bound)
	}
	return verdict
}

// isRefutedByCorners tries the centre and a few pairs of opposite corners, which costs less than making a gradient.
func (p *prover) isRefutedByCorners() bool {
	if p.isCounterexample() {
		return true
	}
	patterns := [...]uint64{0, 0xaaaaaaaaaaaaaaaa, 0xcccccccccccccccc, 0xf0f0f0f0f0f0f0f0}
	for corner := range min(2*len(patterns), 1<<min(len(p.region), len(patterns))) {
		for k, side := range p.region {
			if p.point[k] = side.Low; (patterns[corner/2]>>(k%64)^uint64(corner))&1 != 0 {
				p.point[k] = side.High
			}
		}
		if p.isCounterexample() {
			return true
		}
	}
	copy(p.point, p.suspect)
	return false
}

// prepareSlopes makes the gradient of the goal. It must follow focus, whose count of paths it reads.
func (p *prover) prepareSlopes() {
	p.isRepeated, p.slopes = p.isRepeated[:0], p.slopes[:0]
	sums := p.differentiate(p.node, none)
	for _, v := range p.variables {
		slope := none
		if v.node <= p.node {
			slope = sums[v.node]
		}
		p.isRepeated, p.slopes = append(p.isRepeated, p.paths[v.node] > 1), append(p.slopes, slope)
	}
	all, shared := p.schedule(p.slopeOrder, p.slopes...), p.order
	p.slopeOrder = all[:0]
	for _, i := range all {
		for len(shared) > 0 && shared[0] < i {
			shared = shared[1:]
		}
		if len(shared) == 0 || shared[0] != i {
			p.slopeOrder = append(p.slopeOrder, i)
		}
	}
}

// isCounterexample evaluates the goal at p.point.
func (p *prover) isCounterexample() bool {
	value := p.sign * p.evaluate(p.order)
	if value-value != 0 {
		return p.mode != lenient
	}
	if p.greatest = max(p.greatest, value); value < p.least {
		p.least = value
		copy(p.suspect, p.point)
	}
	if p.mode == minimising {
		p.bar = min(p.bar, p.least-tightness*(p.greatest-p.least)-rounding*math.Abs(p.least))
		return false
	}
	return !p.clears(value)
}

// clears reports whether a value meets the goal, given the rounding error at the last point.
func (p *prover) clears(value float64) bool {
	switch noise := rounding * p.sizes[p.node]; {
	case p.mode == strict:
		return value > p.bar+noise
	case p.mode == lenient && noise < infinity:
		return value >= p.bar-noise
	}
	return value >= p.bar
}
