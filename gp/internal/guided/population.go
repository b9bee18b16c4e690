package guided

import (
	"math"
	"slices"

	"github.com/gpreg/gpreg/internal/form"
)

// population is a MAP-Elites archive: it keeps the best form for each pair of a complexity and a mixture of
// functions. Its exported fields, and those of member and cell, are stored in checkpoints by name.
type population struct {
	Members []member
	Front   []float64 // the Pareto front: the least loss at each complexity or below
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
	Visits        int  // as a parent, since the cell last improved markedly
	isBorrowed    bool // its form belongs to another population
}

// reset empties the population and keeps its memory.
func (p *population) reset(maxSize int) {
	complexities := 2*maxSize + surchargeRoom
	p.Members, p.MaxSize, p.Front = p.Members[:0], maxSize, slices.Grow(p.Front[:0], complexities)[:complexities]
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

func (p *population) front(complexity int) float64 {
	return p.Front[max(0, min(complexity, len(p.Front)-1))]
}
func (p *population) bestLoss() float64      { return p.Front[len(p.Front)-1] }
func (p *population) onFront(m *member) bool { return m.Loss <= p.front(int(m.Cell.Complexity)) }

// isStep reports whether m is on the front, and beats all simpler forms.
func (p *population) isStep(m *member) bool {
	return p.onFront(m) && m.Loss < p.front(int(m.Cell.Complexity)-1)
}

// cellOf returns a form's cell. A form that the user's costs make too complex for any cell gets the last.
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
	if m.isBorrowed {
		m.Form, m.isBorrowed = nil, false
	}
	m.Form, m.Loss, m.LogLoss, m.Cell, m.Size = m.Form[:0], loss, math.Log(loss), c, size
	return m
}

// isImprovedBy reports whether member i of a copy of p is new. A copy keeps p's members in the same places.
func (p *population) isImprovedBy(i int, m *member) bool {
	return i >= len(p.Members) || m.Loss < p.Members[i].Loss
}

// merge takes the better members of other, which began as a copy of origin.
func (p *population) merge(other, origin *population) {
	for i := range other.Members {
		m := &other.Members[i]
		if origin.isImprovedBy(i, m) && p.wants(m.Cell, m.Size, m.Loss) {
			mine := p.claim(m.Cell, m.Size, m.Loss)
			mine.Form = append(mine.Form, m.Form...)
		}
	}
}

// addVisits adds the visits made in other since it was copied from origin, except in cells that have improved markedly.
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
func (p *population) thin(most int) {
	for lag := firstThinLag; lag > 0 && len(p.Members) > most; lag = int(thinLagDecay * float64(lag)) {
		lags := func(m member) bool { return m.Loss > p.front(int(m.Cell.Complexity)-lag) }
		p.Members = slices.DeleteFunc(p.Members, lags)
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

// borrow is become for a population that will never change, whose forms need not be copied.
func (p *population) borrow(other *population) {
	p.Members, p.Front = append(p.Members[:0], other.Members...), append(p.Front[:0], other.Front...)
	for i := range p.Members {
		p.Members[i].isBorrowed = true
	}
	p.MaxSize = other.MaxSize
	p.index()
}

// policy is how selection and fitting suit the size of a sample.
type policy struct {
	byGain       float64 // the chance that a tournament compares gains over simpler forms
	lowPrice     float64 // the least price of complexity otherwise, in slopes of the front
	visits       float64 // scales the price of visits
	fitBar       float64 // a fit goes on while it may come within this ratio of the front
	pruneBar     float64 // a child is pruned if it is within this ratio of the front at prunedTenths of its size
	prunedTenths int
}

// selector holds tournaments in a population that does not change meanwhile.
type selector struct {
	*population
	*policy
	slope, visitPrice float64
	logFront          []float64
}

func (s *selector) begin(p *population, policy *policy) {
	fall := -math.Log(p.bestLoss() / min(p.front(simplestForGain), 1))
	s.population, s.policy, s.slope = p, policy, fall/float64(p.MaxSize)
	s.visitPrice = visitPrice * min(1, fall/fullSpan+leastVisitShare) * policy.visits
	s.logFront = s.logFront[:0]
	last, logLast := 0.0, 0.0
	for _, loss := range p.Front {
		if loss != last {
			last, logLast = loss, math.Log(min(loss, 1))
		}
		s.logFront = append(s.logFront, logLast)
	}
}

// choose holds a tournament, by the gain over all simpler forms or else by loss with a random price on complexity.
// A much-used parent is handicapped, so that the search moves on from those that have stopped giving good children.
func (s *selector) choose(r *random) *member {
	byGain, price := r.chance(s.byGain), 0.0
	if !byGain {
		price = s.slope * r.logUniform(span{s.lowPrice, priceRange * s.lowPrice})
	}
	winner, best := &s.Members[0], math.Inf(1)
	for range max(2, int(tournamentShare*float64(len(s.Members)))) {
		m := &s.Members[r.below(len(s.Members))]
		score := m.LogLoss + price*float64(m.Cell.Complexity) + s.visitPrice*math.Sqrt(float64(m.Visits))
		if byGain {
			score -= s.logFront[max(int(m.Cell.Complexity)-1, simplestForGain)]
		}
		if score < best {
			winner, best = m, score
		}
	}
	winner.Visits++
	return winner
}

// variables lists the variables that some member uses.
func (p *population) variables() (features []int) {
	for i := range p.Members {
		features = variablesOf(features, p.Members[i].Form)
	}
	return features
}
