package shooting

import (
	"slices"

	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/dynamics"
	"github.com/gpreg/gpreg/internal/vec"
	"github.com/gpreg/gpreg/tree"
)

// linear is a system that has been linearised around a reference. If the states at a node are off the reference by e,
// and the numbers change by c, the states at the next node are off by transition*e + forcing*(c, 1).
// Each field has a matrix for each node, with a row for each state.
type linear struct {
	width                int // of a forcing: the numbers, and 1
	transitions, forcing []float64

	// The rest is filled only in detail. A term g that is added to the rates forces the states by
	// bySum*(g0 + 4*g½ + g1) + byFall*(g0 - g1).
	bySum, byFall []float64
	// The middle of a step is off by (e0 + e1)/2 + step/8*(first*e0 - last*e1 + falls*(c, 1)).
	first, last, falls []float64
	bends              []float64 // the second difference of each rate over the step
	defects            []float64 // six times the mean of each rate over the step, less that of the path's own slope
}

// output sends some values to a field of linear.
type output struct {
	values []value
	to     *[]float64
}

// The inputs of a program are the step, then two for each state, and then three for each variable.
const stepInput, firstStateInput = 0, 1

func variableInput(states, variable, point int) int {
	return firstStateInput + 2*states + 3*variable + point
}

// compile writes the linearisation of one step of the Hermite-Simpson method, which is implicit and of the fourth order:
//
//	x1 - x0 = h/6*(f0 + 4*f½ + f1),  where  x½ = (x0 + x1)/2 + h/8*(f0 - f1)
func (p *program) compile(rates []tree.Tree, states []int, l *linear, inDetail bool) []output {
	p.reset()
	d := len(states)
	var jacobians, slopes [3]matrix // the slopes are by the numbers, and end with the rates themselves
	for point := range 3 {
		jacobians[point], slopes[point] = newMatrix(d, d), newMatrix(d, l.width)
		variable := func(j int) value { return p.bind(&p.inputs, variableInput(d, j, point)) }
		for k, rate := range rates {
			own := slopes[point].row(k)
			own[l.width-1] = p.differentiate(rate, states, variable, jacobians[point].row(k), own)
		}
	}
	minus, h := value{constant: -1}, p.bind(&p.inputs, stepInput)
	sums := p.addScaled(p.addScaled(slopes[0], one, slopes[2]), value{constant: 4}, slopes[1])
	falls, bends, defects := p.addScaled(slopes[0], minus, slopes[2]), make([]value, d), make([]value, d)
	for k := range d {
		sum, fall := &sums.row(k)[l.width-1], &falls.row(k)[l.width-1]
		if inDetail {
			bends[k] = p.addProduct(*sum, value{constant: -6}, slopes[1].row(k)[l.width-1])
		}
		*sum, *fall = p.sub(*sum, p.bind(&p.inputs, firstStateInput+2*k)), p.add(*fall, p.bind(&p.inputs, firstStateInput+2*k+1))
		defects[k] = *sum
	}

	none, sixth := newMatrix(d, d), p.mul(h, value{constant: 1.0 / 6})
	third := p.add(sixth, sixth)
	middle := p.addScaled(none, p.mul(h, p.mul(h, value{constant: 1.0 / 12})), jacobians[1])
	side := func(sign value, jacobian matrix) matrix {
		firstOrder := p.addScaled(p.addScaled(identity(d), p.mul(sign, sixth), jacobian), p.mul(sign, third), jacobians[1])
		return p.addProducts(firstOrder, middle, jacobian)
	}
	inverse := p.invert(side(minus, jacobians[2]))
	bySum, byFall := p.addScaled(none, sixth, inverse), p.addProducts(none, inverse, middle)
	outputs := []output{
		{p.addProducts(none, inverse, side(one, jacobians[0])).entries, &l.transitions},
		{p.addProducts(p.addProducts(newMatrix(d, l.width), bySum, sums), byFall, falls).entries, &l.forcing},
	}
	if inDetail {
		outputs = append(outputs, output{bySum.entries, &l.bySum}, output{byFall.entries, &l.byFall}, output{bends, &l.bends},
			output{jacobians[0].entries, &l.first}, output{jacobians[2].entries, &l.last},
			output{falls.entries, &l.falls}, output{defects, &l.defects})
	}
	return outputs
}

// inputsOf lays a reference out as the inputs of programs.
func inputsOf[T vec.Float](r *dynamics.Reference) [][]T {
	d, padded := len(r.States), batch.RoundUp(len(r.Steps), vec.Block)
	inputs := make([][]T, variableInput(d, len(r.Points), 0))
	fill := func(input int, value func(node int, step float64) float64) {
		inputs[input] = make([]T, padded)
		for node, step := range r.Steps {
			if step > 0 {
				inputs[input][node] = T(value(node, step))
			}
		}
	}
	fill(stepInput, func(_ int, step float64) float64 { return step })
	for k := range d {
		fill(firstStateInput+2*k, func(i int, _ float64) float64 { sum, _ := r.Slopes(k, i); return sum })
		fill(firstStateInput+2*k+1, func(i int, _ float64) float64 { _, rise := r.Slopes(k, i); return rise })
	}
	for j, x := range r.Points {
		for point := 0; point < 3 && x != nil; point++ {
			fill(variableInput(d, j, point), func(i int, _ float64) float64 { return x[2*i+point] })
		}
	}
	return inputs
}

// tileLanes keeps the operands of a program in the cache.
const tileLanes = 2 * vec.Block

// machine runs a program.
type machine[T vec.Float] struct {
	memory   []T
	operands []vec.Operand[T]
}

// run fills the outputs for so many nodes. numbers has the values for each group, and groups is that of each node, or nil.
func (m *machine[T]) run(p *program, outputs []output, inputs [][]T, nodes int, numbers [][]float64, groups []int) {
	kernels := vec.Best[T]()
	m.memory, m.operands = resized(m.memory, int(p.operands)*tileLanes), resized(m.operands, int(p.operands))
	tile := func(operand uint32) []T { return m.memory[operand*tileLanes:][:tileLanes] }
	for operand := range p.operands {
		m.operands[operand] = vec.Column(tile(operand))
	}
	repeat := func(bindings []binding, values []float64) {
		for _, b := range bindings {
			kernels.Spread(tile(b.operand), values[b.index:][:1])
			m.operands[b.operand] = vec.Repeated(tile(b.operand)[:vec.Block])
		}
	}
	if repeat(p.constants, p.values); groups == nil {
		repeat(p.numbers, numbers[0])
	}
	for _, out := range outputs {
		*out.to = resized(*out.to, nodes*len(out.values))
	}
	for first := 0; first < nodes; first += tileLanes {
		count := min(tileLanes, nodes-first)
		for _, b := range p.inputs {
			m.operands[b.operand] = vec.Column(inputs[b.index][first:])
		}
		for i := 0; i < count && groups != nil; i++ {
			for _, b := range p.numbers {
				tile(b.operand)[i] = T(numbers[groups[first+i]][b.index])
			}
		}
		kernels.Run(p.steps, m.operands, batch.RoundUp(count, vec.Block))
		for _, out := range outputs {
			for j, v := range out.values {
				m.scatter((*out.to)[first*len(out.values)+j:], len(out.values), v, count)
			}
		}
	}
}

// scatter writes the first lanes of a value to every stride-th entry of to.
func (m *machine[T]) scatter(to []float64, stride int, v value, count int) {
	constant := v.constant
	if v.operand != 0 {
		lanes := m.operands[v.operand].Values()
		if constant = float64(lanes[0]); !m.operands[v.operand].IsRepeated() {
			for i, x := range lanes[:count] {
				to[i*stride] = float64(x)
			}
			return
		}
	}
	for i := range count {
		to[i*stride] = constant
	}
}

// resized returns a slice of a length, whose entries may be old ones.
func resized[T any](s []T, length int) []T { return slices.Grow(s[:0], length)[:length] }
