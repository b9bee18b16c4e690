package ode

import (
	"math"
	"slices"

	"github.com/gpreg/gpreg/gp/internal/criterion"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/rpn"
	"github.com/gpreg/gpreg/tree"
)

// dictionary is the terms among which one scan chooses. Each is the product of two parts.
type dictionary struct {
	*worker
	points [][]float64
	parts  []part
	terms  [][2]int
	known  map[uint64]bool // the terms, by skeleton and numbers
}

type part struct {
	*form.Term
	values []float64 // at the points of the path
	nats   float64
}

// unit is the index of the part that is 1.
const unit = 0

func (w *worker) newDictionary(points [][]float64) *dictionary {
	d := &dictionary{worker: w, points: points, known: map[uint64]bool{}}
	d.part()
	return d
}

// part adds a product of factors, and returns its index, or -1 if the operators or the path do not allow it.
func (d *dictionary) part(factors ...*form.Factor) int {
	p := part{Term: d.Fixed(1), values: make([]float64, len(d.points[d.States[0].Variable]))}
	for _, f := range factors {
		p.Times(f)
	}
	s := form.Sum{First: p.Term}
	f := criterion.Formula{Measures: form.Measure(s, d.Ops)}
	rpn.Values(d.Definitions.Expand(form.AppendTree(nil, s)), d.points, p.values)
	if f.Needs&^d.Ops != 0 || slices.ContainsFunc(p.values, func(x float64) bool { return !(math.Abs(x) < 1e100) }) {
		return -1
	}
	if d.surcharge(&f, s, 0); factors != nil {
		f.Size++ // for the sign of multiplication
		p.nats = d.criterion.Price(f, d.evidence)
	}
	d.parts = append(d.parts, p)
	return len(d.parts) - 1
}

// partOf adds a term of a system, without its coefficient.
func (d *dictionary) partOf(t *form.Term) int {
	var factors []*form.Factor
	for f := t.First; f != nil; f = f.Next {
		factors = append(factors, d.CloneFactor(f))
	}
	return d.part(factors...)
}

// add enters the product of two parts. It reports false if that is there already, as its value at two points shows.
func (d *dictionary) add(a, b int) bool {
	if a < 0 || b < 0 {
		return false
	}
	x, y, key := d.parts[a].values, d.parts[b].values, uint64(0)
	for _, point := range [...]int{len(x) / 7, len(x) / 3, len(x) - len(x)/4 - 1} {
		key = key*0x9e3779b97f4a7c15 + math.Float64bits(x[point]*y[point])>>16
	}
	if d.known[key] {
		return false
	}
	d.terms, d.known[key] = append(d.terms, [2]int{a, b}), true
	return true
}

func (d *dictionary) prices() (all []float64) {
	coefficient := d.criterion.Price(criterion.Formula{Measures: form.Measures{Size: 2, Free: 1}}, d.evidence)
	for _, t := range d.terms {
		all = append(all, coefficient+d.parts[t[0]].nats+d.parts[t[1]].nats)
	}
	return all
}

// fill writes the value of each term at a point.
func (d *dictionary) fill() func(point int, values []float64) {
	here := make([]float64, len(d.parts))
	return func(point int, values []float64) {
		for i := range here {
			here[i] = d.parts[i].values[point]
		}
		for j, t := range d.terms {
			values[j] = here[t[0]] * here[t[1]]
		}
	}
}

func (d *dictionary) term(j int, coefficient float64) *form.Term {
	left, right := d.parts[d.terms[j][0]], d.parts[d.terms[j][1]]
	return d.Free(coefficient).TimesAll(d.CloneTerm(left.Term)).TimesAll(d.CloneTerm(right.Term))
}

func (w *worker) power(variable int, exponent float64) *form.Factor {
	return w.Variable(variable).To(exponent, false)
}

// addMonomials enters those up to the third degree, or a sample if there are many. It returns the parts of the first and
// the second degree.
func (d *dictionary) addMonomials(variables []int) (linear, quadratic []int) {
	const mostCubics = 120
	d.add(unit, unit)
	for i, x := range variables {
		linear = append(linear, d.part(d.Variable(x)))
		quadratic = append(quadratic, d.part(d.power(x, 2)))
		for _, y := range variables[:i] {
			quadratic = append(quadratic, d.part(d.Variable(x), d.Variable(y)))
		}
	}
	for _, p := range slices.Concat(linear, quadratic) {
		d.add(p, unit)
	}
	for _, x := range variables {
		d.add(d.part(d.power(x, 3)), unit)
	}
	d.addProducts(quadratic, linear, mostCubics)
	return linear, quadratic
}

// addProducts enters all the products of two lists of parts, or a sample of about so many.
func (d *dictionary) addProducts(left, right []int, most int) {
	for _, a := range left {
		for _, b := range right {
			if d.random.IntN(len(left)*len(right)) < most {
				d.add(a, b)
			}
		}
	}
}

// families make the parts of a variable that are not monomials. Their free numbers lie on grids that start at random, so
// that repeated scans fill them in.
var families = []struct {
	weight float64
	parts  func(d *dictionary, x int, r extent) []int
}{
	{3, (*dictionary).waves},
	{3, (*dictionary).saturations},
	{2, (*dictionary).powers},
	{1, (*dictionary).exponentials},
	{1, (*dictionary).sigmoids},
}

// grid returns so many numbers from about low to about high, in equal ratios.
func (d *dictionary) grid(low, high float64, count int) (numbers []float64) {
	offset := d.random.Float64()
	for i := range count {
		numbers = append(numbers, low*math.Pow(high/low, (float64(i)+offset)/float64(count)))
	}
	return numbers
}

func (w *worker) of(op tree.Op, x int) *form.Factor {
	return w.Call(op, form.SumOf(w.TermOf(w.Variable(x))))
}

func (w *worker) ofScaled(op tree.Op, rate float64, x int) *form.Factor {
	return w.Call(op, form.SumOf(w.Free(rate).Times(w.Variable(x))))
}

// waves treats the variable as an angle in radians.
func (d *dictionary) waves(x int, r extent) []int {
	const mostTurns = 30
	if r.width() > 2*math.Pi*mostTurns {
		return nil
	}
	sin, cos := func() *form.Factor { return d.of(tree.Sin, x) }, func() *form.Factor { return d.of(tree.Cos, x) }
	parts := []int{d.part(sin()), d.part(cos()), d.part(sin(), cos()), d.part(sin().To(2, false)), d.part(cos().To(2, false))}
	if math.Floor(r.low/math.Pi) == math.Floor(r.high/math.Pi) {
		parts = append(parts, d.part(cos(), sin().To(-1, false)))
	}
	if math.Round(r.low/math.Pi) == math.Round(r.high/math.Pi) {
		parts = append(parts, d.part(sin(), cos().To(-1, false)))
	}
	if y := d.plain[d.random.IntN(len(d.plain))]; y != x {
		difference := form.SumOf(d.TermOf(d.Variable(min(x, y))), d.Fixed(-1).Times(d.Variable(max(x, y))))
		parts = append(parts, d.part(d.Call(tree.Sin, difference)))
	}
	return parts
}

// saturations are the laws of Michaelis and Menten and of Hill, rising and falling.
func (d *dictionary) saturations(x int, r extent) (parts []int) {
	order := float64(1 + d.random.IntN(2)*(1+d.random.IntN(3)/2+d.random.IntN(6)/5))
	if r.low < -r.high/20 {
		order = 2
	}
	for _, half := range d.grid(r.size()/100, 2*r.size(), 6) {
		below := func() *form.Factor {
			return d.Group(d.Free(math.Pow(half, order)), d.TermOf(d.power(x, order))).To(-1, false)
		}
		parts = append(parts, d.part(below()), d.part(below(), d.power(x, order)))
	}
	return parts
}

func (d *dictionary) powers(x int, r extent) []int {
	parts := []int{d.part(d.power(x, 4)), d.part(d.power(x, 5))}
	if r.low < 0 && r.high > 0 {
		return append(parts, d.part(d.of(tree.Abs, x)))
	}
	for _, exponent := range []float64{-2, -1, 0.5} {
		parts = append(parts, d.part(d.power(x, exponent)))
	}
	for _, exponent := range d.grid(0.2, 3, 3) {
		parts = append(parts, d.part(d.Variable(x).To(exponent, true)))
	}
	return append(parts, d.part(d.of(tree.Log, x)))
}

func (d *dictionary) exponentials(x int, r extent) (parts []int) {
	for _, rate := range d.grid(0.5/r.width(), 12/r.width(), 4) {
		parts = append(parts, d.part(d.ofScaled(tree.Exp, rate, x)), d.part(d.ofScaled(tree.Exp, -rate, x)))
	}
	return append(parts, d.part(d.Call(tree.Exp, form.SumOf(d.Fixed(-1).Times(d.Variable(x))))))
}

func (d *dictionary) sigmoids(x int, r extent) (parts []int) {
	for _, rate := range d.grid(1/r.width(), 20/r.width(), 3) {
		for _, rate := range []float64{rate, -rate} {
			middle := r.low + r.width()*d.random.Float64()
			odds := d.Free(math.Exp(-rate * middle)).Times(d.ofScaled(tree.Exp, rate, x))
			parts = append(parts, d.part(d.Group(d.Fixed(1), odds).To(-1, false)))
		}
		parts = append(parts, d.part(d.ofScaled(tree.Tanh, rate, x)))
	}
	return parts
}

// addFamily enters the parts of a random family, alone and times monomials, the system's terms and each other.
func (d *dictionary) addFamily(variables, linear, quadratic, own []int) {
	const mostProducts = 100
	total := 0.0
	for _, f := range families {
		total += f.weight
	}
	family := 0
	for draw := total * d.random.Float64(); draw > families[family].weight && family+1 < len(families); family++ {
		draw -= families[family].weight
	}
	var parts, earlier []int
	for _, x := range variables {
		made := families[family].parts(d, x, d.ranges[x])
		if family == 0 {
			d.addProducts(made, earlier, mostProducts/len(variables))
		}
		parts, earlier = append(parts, made...), append(earlier, made...)
	}
	d.addProducts([]int{unit}, parts, math.MaxInt)
	d.addProducts(linear, parts, mostProducts)
	others := slices.Concat(quadratic, own)
	for _, x := range variables {
		if r := d.ranges[x]; r.low > 0 || r.high < 0 {
			others = append(others, d.part(d.power(x, -1)))
		}
	}
	d.addProducts(others, parts, mostProducts/2)
}
