package guided

import (
	"math"
	"slices"

	"github.com/gpreg/gpreg/internal/form"
)

// population keeps the best form for each pair of a complexity and a mixture of
// ingredients. Its exported fields are its state.
type population struct {
	Members []member
	Front   []float64 // the least loss at each complexity or below
	MaxSize int

	cells map[cell]int
}

type cell struct {
	Complexity, Kinds uint16
}

type member struct {
	Form          form.Packed
	Loss, LogLoss float64
	Cell          cell
	Size          int
	Visits        int // as a parent, since the cell last improved markedly
}

const (
	maxNesting = 8 // two functions and a bracket, or four brackets
	markedGain = 0.99
)

// reset empties the population and keeps its memory.
func (p *population) reset(maxSize int) {
	p.Members, p.MaxSize = p.Members[:0], maxSize
	p.Front = slices.Grow(p.Front[:0], 2*maxSize+8)[:2*maxSize+8]
	for i := range p.Front {
		p.Front[i] = math.Inf(1)
	}
	p.index()
}

func (p *population) index() {
	if p.cells == nil {
		p.cells = map[cell]int{}
	}
	clear(p.cells)
	for i := range p.Members {
		p.cells[p.Members[i].Cell] = i
	}
}

func (p *population) front(complexity int) float64 { return p.Front[min(complexity, len(p.Front)-1)] }
func (p *population) bestLoss() float64            { return p.Front[len(p.Front)-1] }
func (p *population) onFront(m *member) bool       { return m.Loss <= p.front(int(m.Cell.Complexity)) }

// isStep reports whether m is on the front, and beats all simpler forms.
func (p *population) isStep(m *member) bool {
	return p.onFront(m) && m.Loss < p.front(int(m.Cell.Complexity)-1)
}

// cellOf keeps a form that the user's costs make very dear in the last cell.
func (p *population) cellOf(m form.Measures) cell {
	complexity := m.Complexity()
	if m.Extra > 0 {
		complexity = min(complexity, len(p.Front)-1)
	}
	return cell{uint16(complexity), m.Kinds}
}

// wants reports whether a form would take a cell.
func (p *population) wants(c cell, size int, loss float64) bool {
	if !(loss < math.Inf(1)) || size > p.MaxSize || int(c.Complexity) >= len(p.Front) {
		return false
	}
	index, taken := p.cells[c]
	return !taken || loss < p.Members[index].Loss
}

// claim gives a cell that is wanted to a new form, which the caller then packs into it.
func (p *population) claim(c cell, size int, loss float64) *member {
	for i := int(c.Complexity); i < len(p.Front) && p.Front[i] > loss; i++ {
		p.Front[i] = loss
	}
	index, taken := p.cells[c]
	if !taken {
		index = len(p.Members)
		p.cells[c], p.Members = index, slices.Grow(p.Members, 1)[:index+1]
	}
	m := &p.Members[index]
	if !taken || loss <= markedGain*m.Loss {
		m.Visits = 0
	}
	m.Form, m.Loss, m.LogLoss, m.Cell, m.Size = m.Form[:0], loss, math.Log(loss), c, size
	return m
}

// merge takes the better members of other, which began as a copy of origin. A copy
// has its origin's members in the same places, and then its new ones.
func (p *population) merge(other, origin *population) {
	for i := range other.Members {
		m := &other.Members[i]
		if isNew := i >= len(origin.Members) || m.Loss < origin.Members[i].Loss; isNew && p.wants(m.Cell, m.Size, m.Loss) {
			mine := p.claim(m.Cell, m.Size, m.Loss)
			mine.Form = append(mine.Form, m.Form...)
		}
	}
}

// addVisits counts those that other has paid since it was copied from origin, unless a marked gain has come between.
func (p *population) addVisits(other, origin *population) {
	for i := range origin.Members {
		before := &origin.Members[i]
		if visits := other.Members[i].Visits - before.Visits; visits > 0 {
			if index, taken := p.cells[before.Cell]; taken && p.Members[index].Loss > markedGain*before.Loss {
				p.Members[index].Visits += visits
			}
		}
	}
}

// thin drops the members that lag furthest behind the front, which no tournament
// would choose, until few enough are left.
func (p *population) thin(mostMembers int) {
	for lag := 32; lag > 0 && len(p.Members) > mostMembers; lag = lag * 3 / 4 {
		p.Members = slices.DeleteFunc(p.Members, func(m member) bool { return m.Loss > p.front(max(int(m.Cell.Complexity)-lag, 0)) })
	}
	p.index()
}

// become makes p a copy of other.
func (p *population) become(other *population) {
	p.reset(other.MaxSize)
	p.merge(other, &population{})
	for i := range p.Members {
		p.Members[i].Visits = other.Members[i].Visits
	}
}

// selector holds tournaments in a population that does not change meanwhile.
type selector struct {
	*population
	slope, lowPrice, visitPrice, byGain float64
	logFront                            []float64
}

const (
	tournamentShare = 0.2
	simplest        = 4 // gains are measured from the front at this complexity or above
	visitPrice      = 0.15
)

func (s *selector) begin(p *population, manyRows bool) {
	span := -math.Log(p.bestLoss() / min(p.front(simplest), 1))
	s.population, s.slope, s.visitPrice = p, span/float64(p.MaxSize), visitPrice*min(1, span/4+0.01)
	s.lowPrice, s.byGain = 0.3, 0.5
	if manyRows {
		s.lowPrice, s.byGain = 0.07, 0.3
		s.visitPrice *= 0.2 // gains are small there, and each is real
	}
	s.logFront = s.logFront[:0]
	last, logLast := 0.0, 0.0
	for _, loss := range p.Front {
		if loss != last {
			last, logLast = loss, math.Log(min(loss, 1))
		}
		s.logFront = append(s.logFront, logLast)
	}
}

// choose judges by the gain over all simpler forms, or else by loss with a random
// price on complexity. A much-used parent is handicapped, so that attention moves
// on from those that have stopped giving.
func (s *selector) choose(d *dice) *member {
	byGain, price := d.chance(s.byGain), 0.0
	if !byGain {
		price = s.slope * d.logUniform(s.lowPrice, 10*s.lowPrice)
	}
	winner, best := &s.Members[0], math.Inf(1)
	for range max(2, int(tournamentShare*float64(len(s.Members)))) {
		m := &s.Members[d.below(len(s.Members))]
		score := m.LogLoss + price*float64(m.Cell.Complexity) + s.visitPrice*math.Sqrt(float64(m.Visits))
		if byGain {
			score -= s.logFront[max(int(m.Cell.Complexity)-1, simplest)]
		}
		if score < best {
			winner, best = m, score
		}
	}
	winner.Visits++
	return winner
}

// variables lists those that some member uses.
func (p *population) variables() (features []int) {
	for i := range p.Members {
		features = variablesOf(features, p.Members[i].Form)
	}
	return features
}
