package formula

import (
	"math"
	"slices"

	"github.com/gpreg/gpreg/ga/internal/vecexpr"
	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/genetic"
	"github.com/gpreg/gpreg/internal/vec"
	"github.com/gpreg/gpreg/rpn"
)

const (
	tileRows     = 512     // This keeps a pass's columns in the fastest cache.
	groupGenomes = 256     // This many genomes go through every pass together,
	mostKept     = 1 << 20 // unless their results would be more than this.
)

// Machine runs a program with the vector kernels, on rows that each hold an element of a genome. Its passes share
// their columns, and a genome's result does not depend on its neighbours. It serves one goroutine at a time.
type Machine[T vec.Float] struct {
	*Program
	table    []T
	kernels  *vec.Kernels[T]
	operands []vec.Operand[T] // the stack, the inputs of one pass, and every constant
	steps    [][]vec.Step     // by pass, and then by lookup
	found    [][]T            // a column for each lookup

	productRows []int // by pass: how many from there on are the rows of one matrix product, if it is the first
	vector      []T   // the other side of that product

	group      int
	kept       []T // by result, and then by genome
	violations [groupGenomes]float64
	slacks     *[]float64 // if set, every slack is appended to it
}

func (p *Program) NewExact() *Machine[float64] { return newMachine(p, p.table) }

func newMachine[T vec.Float](p *Program, table []T) *Machine[T] {
	m := &Machine[T]{Program: p, table: table, kernels: vec.Best[T](), group: min(mostKept/(p.results+1)+1, groupGenomes)}
	m.kept = make([]T, p.results*m.group)
	m.productRows = p.findProducts()
	for range p.lookups {
		m.found = append(m.found, make([]T, tileRows))
	}
	inputs, passes := 0, p.everyPass()
	for _, pass := range passes {
		inputs = max(inputs, int(pass.InputCount))
	}
	m.operands = make([]vec.Operand[T], rpn.StackSlots+inputs)
	for i := range m.operands {
		if i <= p.maxSlot || i >= rpn.StackSlots {
			m.operands[i] = vec.Column(make([]T, tileRows))
		}
	}
	blocks := map[uint64][]T{} // Equal constants share a block, which spares the cache.
	for _, pass := range passes {
		code := p.code[pass.Code:][:pass.Length]
		m.steps = append(m.steps, rpn.Lower(code, len(m.operands)))
		for _, constant := range table[pass.Constants:][:countConstants(code)] {
			bits := math.Float64bits(float64(constant))
			if blocks[bits] == nil {
				blocks[bits] = slices.Repeat([]T{constant}, vec.Block)
			}
			m.operands = append(m.operands, vec.Repeated(blocks[bits]))
		}
	}
	return m
}

func countConstants(code []batch.Instr) (count int) {
	for _, in := range code {
		for _, operand := range [...]batch.Operand{in.A, in.B} {
			if operand.Kind() == batch.Constant {
				count++
			}
		}
	}
	return count
}

func (m *Machine[T]) Score(genomes []genetic.Genome, scores []genetic.Score) {
	for group := range slices.Chunk(genomes, m.group) {
		m.run(group)
		objectives := m.kept[(m.results-m.objectives)*m.group:]
		for g := range group {
			scores[g] = genetic.Score{Objective: float64(objectives[g]), Violation: m.violations[g]}.OrWorst()
		}
		for g := 0; g < len(group) && m.objectives > 1; g++ {
			all := genetic.ObjectivesOf(group[g], m.objectives)
			for i := range all {
				if all[i] = float64(objectives[i*m.group+g]); math.IsNaN(all[i] - all[i]) {
					scores[g] = genetic.Worst()
				}
			}
		}
		scores = scores[len(group):]
	}
}

// Explain returns one genome's objectives, and every element of its slacks.
func (m *Machine[T]) Explain(genome genetic.Genome) (objectives, slacks []float64, violation float64) {
	m.slacks = &slacks
	m.run([]genetic.Genome{genome})
	m.slacks = nil
	for i := m.results - m.objectives; i < m.results; i++ {
		objectives = append(objectives, float64(m.kept[i*m.group]))
	}
	return objectives, slacks, m.violations[0]
}

// tile is the elements from first on, count of each, of the genomes from the given one on.
type tile struct {
	genomes              []genetic.Genome
	genome, first, count int
}

func (m *Machine[T]) run(genomes []genetic.Genome) {
	clear(m.violations[:len(genomes)])
	for i := 0; i < len(m.passes); i++ {
		if rows := m.productRows[i]; rows > 0 {
			m.multiply(m.passes[i:][:rows], genomes)
			i += rows - 1
			continue
		}
		pass := &m.passes[i]
		length := int(pass.Count)
		width := max(tileRows/length, 1)
		for genome := 0; genome < len(genomes); genome += width {
			for first := 0; first < length; first += tileRows {
				t := tile{genomes[genome:min(genome+width, len(genomes))], genome, first, min(length-first, tileRows)}
				// A table's column is as the tile before left it, unless genomes are cut or a lookup took its place.
				hasTables := genome > 0 && length <= tileRows && m.lookups == nil
				m.store(pass, m.evaluate(pass, m.steps[i], &t, hasTables), &t)
			}
		}
	}
}

// evaluate returns a pass's values on a tile, which are valid until the next call.
func (m *Machine[T]) evaluate(pass *genetic.Pass, steps []vec.Step, t *tile, hasTables bool) []T {
	rows, inputs := len(t.genomes)*t.count, m.inputs[pass.Inputs:][:pass.InputCount]
	for i := 0; i < len(inputs) && m.lookups != nil; i++ {
		if inputs[i].From == fromLookup {
			m.lookUp(int(inputs[i].Offset), t)
		}
	}
	for j, input := range inputs {
		if input.From != genetic.FromTable || !hasTables {
			m.load(m.operands[rpn.StackSlots+j].Values()[:rows], input, t)
		}
	}
	m.kernels.Run(steps, m.operands, batch.RoundUp(rows, vec.Block))
	return m.operands[0].Values()[:rows]
}

func (m *Machine[T]) lookUp(number int, t *tile) {
	l := &m.lookups[number]
	places := m.evaluate(&l.places, m.steps[len(m.passes)+number], t, false)
	for g := range t.genomes {
		from, start, stride := m.table, int(l.from.Offset), int(l.from.Stride)
		if l.from.From == genetic.FromResult {
			from, start, stride = m.kept, start*m.group+t.genome+g, stride*m.group
		}
		found, length := m.found[number][g*t.count:][:t.count], T(l.length)
		for i, place := range places[g*t.count:][:t.count] {
			if place >= 0 && place < length {
				found[i] = from[start+int(place)*stride]
			} else {
				found[i] = T(math.NaN())
			}
		}
	}
}

func (m *Machine[T]) load(column []T, input genetic.Input, t *tile) {
	stride, count := int(input.Stride), t.count
	start := int(input.Offset) + t.first*stride
	switch {
	case input.From == fromLookup:
		copy(column, m.found[input.Offset])
		return
	case count == 1 && input.From == genetic.FromGene:
		for g, genome := range t.genomes {
			column[g] = genetic.View[T](genome)[start]
		}
		return
	case count == 1 && input.From == genetic.FromResult:
		copy(column, m.kept[start*m.group+t.genome:])
		return
	}
	for g, genome := range t.genomes {
		switch rows := column[g*count:][:count]; input.From {
		case genetic.FromGene:
			gather(rows, genetic.View[T](genome), start, stride)
		case genetic.FromTable:
			gather(rows, m.table, start, stride)
		case genetic.FromResult:
			gather(rows, m.kept, start*m.group+t.genome+g, stride*m.group)
		case genetic.FromBit:
			words := genetic.View[uint64](genome)
			for i := range rows {
				at := uint(start + i*stride)
				rows[i] = [2]T{0, 1}[words[at/64]>>(at%64)&1]
			}
		case genetic.FromChoice:
			genes, choices := genetic.View[T](genome), m.table[input.Choices:]
			for i := range rows {
				rows[i] = choices[int(genes[start+i*stride])]
			}
		}
	}
}

func gather[T vec.Float](dst, from []T, start, stride int) {
	if stride == 1 {
		copy(dst, from[start:])
		return
	}
	for i := range dst {
		dst[i] = from[start+i*stride]
	}
}

func (m *Machine[T]) store(pass *genetic.Pass, values []T, t *tile) {
	if pass.Fold == genetic.FoldViolation {
		m.violate(values, t)
		return
	}
	kept := m.kept[int(pass.Result)*m.group+t.genome:]
	if pass.Count == 1 {
		copy(kept, values)
		return
	}
	for g := range t.genomes {
		part := fold(pass.Fold, values[g*t.count:][:t.count])
		if t.first > 0 {
			part = fold(pass.Fold, []T{kept[g], part})
		}
		kept[g] = part
	}
}

func (m *Machine[T]) violate(slacks []T, t *tile) {
	for g := range t.genomes {
		var total T
		for _, slack := range slacks[g*t.count:][:t.count] {
			total += 0*slack - min(slack, 0)
		}
		m.violations[t.genome+g] += float64(total)
	}
	for i := 0; m.slacks != nil && i < len(slacks); i++ {
		*m.slacks = append(*m.slacks, float64(slacks[i]))
	}
}

// fold adds 0*x where an infinity could otherwise be passed over.
func fold[T vec.Float](how genetic.Fold, values []T) T {
	outcome := values[0]
	switch how {
	case genetic.FoldSum:
		return T(vecexpr.Sum(values))
	case genetic.FoldProduct:
		for _, x := range values[1:] {
			outcome *= x
		}
	case genetic.FoldLeast:
		for _, x := range values {
			outcome = min(outcome, x+0*x)
		}
	case genetic.FoldGreatest:
		for _, x := range values {
			outcome = max(outcome, x+0*x)
		}
	}
	return outcome
}
