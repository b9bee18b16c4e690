package multistart

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/tree"
)

// startSampler draws starting values from the data's own scales. It walks a tree from the root with a goal,
// which each operator turns into goals for its arguments, until a parameter takes the value that is asked of it.
type startSampler struct {
	random    *rand.Rand
	rows      batch.Rows
	ends      [][2]int  // the rows at each variable's least and greatest
	distances []float64 // cumulative distances of the targets from their median, for drawing rows that stand out
	cycles    float64   // the most that the rows can resolve
	bounds    [][2]float64

	values  []float64
	unknown set // the parameters that are yet to be drawn
}

// goal asks a subtree for a value at a row, and for a change from there to another row. Zero asks for nothing.
type goal struct {
	value, change float64
	row, other    int
}

// newStartSampler takes rows that all have weight. They may be a sample of a table of tableRows rows.
func newStartSampler(rows batch.Rows, tableRows int, bounds [][2]float64) *startSampler {
	d := &startSampler{random: rand.New(rand.NewPCG(2, 2)), rows: rows, bounds: bounds}
	settings := 0
	for _, column := range rows.Variables {
		d.ends = append(d.ends, [2]int{floats.MinIdx(column), floats.MaxIdx(column)})
		settings = max(settings, len(slices.Compact(slices.Sorted(slices.Values(column)))))
	}
	if 4*settings > 3*rows.Len() { // With few repeats in the sample, the table has about as many settings as rows.
		settings = settings * tableRows / rows.Len()
	}
	d.cycles = max(float64(settings-1)/2, 1)
	median, sum := stat.Quantile(0.5, stat.Empirical, slices.Sorted(slices.Values(rows.Target)), nil), 0.0
	for _, y := range rows.Target {
		sum += math.Abs(y - median)
		d.distances = append(d.distances, sum)
	}
	return d
}

// start draws the unknown parameters, for the terms that linear parameters multiply and for the rest.
func (d *startSampler) start(values []float64, unknown set, terms []tree.Tree, rest tree.Tree) {
	d.values, d.unknown = values, unknown
	for _, term := range terms {
		d.draw(term, d.anyGoal())
	}
	if rest != nil {
		g := d.anyGoal()
		g.value, g.change = d.rows.Target[g.row], d.rows.Target[g.other]-d.rows.Target[g.row]
		d.draw(rest, g)
	}
}

func (d *startSampler) anyGoal() goal {
	n := d.rows.Len()
	row := d.random.IntN(n)
	return goal{row: row, other: (row + 1 + d.random.IntN(max(n-1, 1))) % n}
}

func (d *startSampler) draw(t tree.Tree, g goal) {
	if !d.isOpen(t) {
		return
	}
	if !isFinite(g.value) {
		g.value = 0
	}
	if !isFinite(g.change) {
		g.change = 0
	}
	first, second := t.Args()
	switch op := t.Root().Op; op {
	case tree.Const:
		d.assign(int(t[0].Param)-1, g.size())
	case tree.Neg:
		d.draw(first, g.times(-1))
	case tree.Add, tree.Sub, tree.Min, tree.Max:
		d.drawSum(op, first, second, g)
	case tree.Mul, tree.Div:
		d.drawProduct(op, first, second, g)
	case tree.Pow:
		d.drawPower(first, second, g)
	case tree.Sqrt:
		d.drawPower(first, tree.Constant(0.5), g)
	case tree.Abs:
		d.draw(first, g.times(d.sign(0.5)))
	case tree.Exp:
		d.draw(first, d.exponentGoal(first, g))
	case tree.Log, tree.Log10:
		if g.value == 0 {
			d.draw(first, d.nearOne(first, g))
			return
		}
		if op == tree.Log10 {
			g = g.times(math.Ln10)
		}
		g.value, g.change = math.Exp(g.value), math.Exp(g.value)*math.Expm1(g.change)
		d.draw(first, g)
	case tree.Asin, tree.Acos:
		d.draw(first, g.at(2*d.random.Float64()-1))
	case tree.Sin, tree.Cos, tree.Tan:
		// Each number of cycles has a minimum of its own, and few cycles are commoner than many.
		const mostCycles = 300
		cycles := d.between(0.25, min(d.cycles, mostCycles))
		if d.chance(0.3) {
			cycles = min(d.cycles, mostCycles) * d.random.Float64()
		}
		if first.IsConstant() {
			cycles = d.random.Float64()
		}
		ends := d.endsOf(first)
		d.draw(first, goal{change: 2 * math.Pi * cycles, row: ends[0], other: ends[1]})
	default:
		d.draw(first, d.bend(g))
	}
}

// assign gives a parameter a value, or a similar value that is within its bounds.
func (d *startSampler) assign(j int, value float64) {
	if value == 0 {
		value = d.sign(0.7) * d.between(0.1, 10)
	}
	if d.bounds != nil {
		switch low, high := d.bounds[j][0], d.bounds[j][1]; {
		case low <= value && value <= high:
		case low <= -value && -value <= high:
			value = -value
		case isFinite(high - low):
			value = low + (high-low)*d.random.Float64()
		case isFinite(low):
			value = low + max(math.Abs(value), math.Abs(low)*d.between(0.01, 10))
		default:
			value = high - max(math.Abs(value), math.Abs(high)*d.between(0.01, 10))
		}
	}
	d.values[j], d.unknown = value, d.unknown&^(1<<j)
}

// drawSum draws one side, and then the other to suit it. It treats a minimum or a maximum as a difference.
func (d *startSampler) drawSum(op tree.Op, first, second tree.Tree, g goal) {
	firstSign, secondSign := 1.0, 1.0
	if op != tree.Add {
		secondSign = -1
	}
	if !d.isOpen(second) || d.isOpen(first) && !second.IsConstant() && (first.IsConstant() || d.chance(0.5)) {
		first, second, firstSign, secondSign = second, first, secondSign, firstSign
	}
	isSum, wasOpen := op == tree.Add || op == tree.Sub, d.isOpen(first)
	share := g.times(firstSign)
	if !isSum {
		share = g
	}
	share.value *= d.sign(0.8) * d.between(0.1, 2)
	d.draw(first, share)

	switch known := firstSign * d.value(first, g.row); {
	case isSum && g.value != 0 && (wasOpen || d.chance(0.5)):
		g.value -= known
	case first.IsConstant():
		g.value = d.sign(0.8) * d.between(0.03, 30) * known
	case !second.IsConstant() && wasOpen && g.change != 0:
		g.value, g.change = 0, d.sign(0.5)*d.between(0.1, 2)*g.change
	case !second.IsConstant():
		g.value, g.change = d.sign(0.7)*d.between(0.03, 30)*known, 0
	default:
		g.value = -firstSign * d.place(first)
	}
	d.draw(second, g.times(secondSign))
}

// place returns an origin for t, which is among its values, beyond their ends, or across 0 from them.
func (d *startSampler) place(t tree.Tree) float64 {
	switch kind := d.random.Float64(); {
	case kind < 0.35:
		a, b := d.value(t, d.anyRow()), d.value(t, d.anyRow())
		return a + (b-a)*d.random.Float64()/float64(d.rows.Len())
	case kind < 0.6: // A peak is likeliest where the target stands out.
		row, _ := slices.BinarySearch(d.distances, d.random.Float64()*d.distances[len(d.distances)-1])
		return d.value(t, min(row, len(d.distances)-1))
	case kind < 0.8:
		ends, side := d.endsOf(t), d.random.IntN(2)
		near, far := d.value(t, ends[side]), d.value(t, ends[1-side])
		return near + (near-far)*d.between(0.003, 3)
	}
	return -d.value(t, d.anyRow()) * d.between(0.1, 10)
}

// drawProduct draws one side freely, and leaves the goal to the side that can best be scaled.
func (d *startSampler) drawProduct(op tree.Op, first, second tree.Tree, g goal) {
	free, scaled, isDivisor := first, second, op == tree.Div
	if a, b := d.freedom(first), d.freedom(second); a > b || a == b && d.chance(0.5) {
		free, scaled, isDivisor = second, first, false
	}
	d.draw(free, g.at(0))
	here, there := d.value(free, g.row), d.value(free, g.other)
	if op == tree.Div && !isDivisor {
		here, there = 1/here, 1/there
	}
	switch {
	case scaled.IsConstant() && g.change != 0 && here != there && (g.value == 0 || d.chance(0.5)):
		g = g.at(g.change / (there - here))
	case scaled.IsConstant() || isDivisor:
		g = g.at(g.size() / here)
	default:
		g = g.times(1 / here)
	}
	if isDivisor {
		g.value = 1 / g.value
	}
	d.draw(scaled, g)
}

// freedom ranks subtrees by how surely they can meet any goal. A lone parameter can, and so can what it multiplies.
func (d *startSampler) freedom(t tree.Tree) int {
	const closed, open, scalable, lone = 0, 1, 2, 3
	first, second := t.Args()
	switch op := t.Root().Op; {
	case !d.isOpen(t):
		return closed
	case op == tree.Const:
		return lone
	case op == tree.Neg:
		return d.freedom(first)
	case op == tree.Mul || op == tree.Div:
		return min(max(d.freedom(first), d.freedom(second)), scalable)
	case op == tree.Add || op == tree.Sub:
		return max(min(d.freedom(first), d.freedom(second), scalable), open)
	case op == tree.Pow || op == tree.Sqrt || op == tree.Abs:
		return max(min(d.freedom(first), scalable), open)
	}
	return open
}

func (d *startSampler) drawPower(base, exponent tree.Tree, g goal) {
	if base.IsConstant() && !exponent.IsConstant() {
		if !d.isOpen(base) {
			d.draw(exponent, d.exponentGoal(exponent, g).times(1/math.Log(d.value(base, g.row))))
			return
		}
		d.draw(exponent, g.at(0))
		d.draw(base, g.at(math.Exp(d.bend(g).change/(d.value(exponent, g.other)-d.value(exponent, g.row)))))
		return
	}
	d.draw(exponent, g.at(d.sign(0.7)*d.between(0.3, 4)))
	if g.size() == 0 {
		d.draw(base, d.nearOne(base, g))
		return
	}
	power := d.value(exponent, g.row)
	root := math.Pow(math.Abs(g.size()), 1/power)
	if math.Mod(power, 2) != 0 && power == math.Trunc(power) {
		root = math.Copysign(root, g.size())
	}
	d.draw(base, g.at(root))
}

// nearOne asks a ratio such as x/K to be near 1, and leaves a difference such as x - x0 to find its own place.
func (d *startSampler) nearOne(t tree.Tree, g goal) goal {
	if op := t.Root().Op; op == tree.Add || op == tree.Sub {
		return g.at(0)
	}
	return g.at(d.between(0.3, 3))
}

// exponentGoal returns the goal of t, given that of exp(t).
func (d *startSampler) exponentGoal(t tree.Tree, g goal) goal {
	bent := d.bend(g)
	if op := t.Root().Op; g.value != 0 && (op == tree.Add || op == tree.Sub || d.chance(0.5)) {
		bent.value = math.Log(math.Abs(g.value))
	}
	return bent
}

// bend asks for a change over which a function such as exp or tanh shows its curve.
func (d *startSampler) bend(g goal) goal {
	g.value, g.change = 0, d.sign(0.5)*d.between(0.1, 30)
	return g
}

func (d *startSampler) isOpen(t tree.Tree) bool { return parametersOf(t)&d.unknown != 0 }

func (d *startSampler) value(t tree.Tree, row int) float64 { return valueAt(t, d.values, d.rows, row) }

// endsOf returns the rows at the ends of the range of t's first variable.
func (d *startSampler) endsOf(t tree.Tree) [2]int {
	if j := firstVariable(t); j >= 0 {
		return d.ends[j]
	}
	return [2]int{}
}

func (d *startSampler) anyRow() int { return d.random.IntN(d.rows.Len()) }

func (d *startSampler) chance(share float64) bool { return d.random.Float64() < share }

// sign returns 1 with some chance, and otherwise -1.
func (d *startSampler) sign(positive float64) float64 {
	if d.chance(positive) {
		return 1
	}
	return -1
}

// between draws a number whose logarithm is uniform.
func (d *startSampler) between(low, high float64) float64 {
	return low * math.Exp(d.random.Float64()*math.Log(high/low))
}

// size returns the value, or the change if no value is asked.
func (g goal) size() float64 { return cmp.Or(g.value, g.change) }

func (g goal) at(value float64) goal { return goal{value: value, row: g.row, other: g.other} }

func (g goal) times(factor float64) goal {
	g.value, g.change = g.value*factor, g.change*factor
	return g
}

func isFinite(x float64) bool { return x-x == 0 }
