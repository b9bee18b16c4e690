package surrogate

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// These radii are shares of each range.
const (
	firstRadius     = 0.15
	guessRadius     = 0.05
	polishRadius    = 1e-4
	collapsedRadius = 1e-8
	leastRadius     = 1e-11
	mostRadius      = 0.7
)

// descent is a trust-region method on quadratic models, like COBYQA, or like DFO-LS if there are residuals.
type descent struct {
	Region   region
	IsPolish bool
	Began    int     // the count of evaluations
	First    int     // the index of its first sample
	Gained   float64 // in merit, so far
	Faint    int     // rises with each change that noise could explain, and falls with each that it could not

	Tried     [][]float64 // the points of the last round
	Expected  float64     // the gain in merit of the first, or 0 if it was no step
	Length    float64     // of that step, in radii
	WasPoised bool        // whether the samples were spread well enough to trust its model
	IsStuck   bool        // the last step failed on a model that was not poised, so the next round improves the model
	Weights   []float64   // of each constraint's excess, in the merit

	Corrections int // how many steps have only restored its last centre
}

func (s *Search) beginDescent(from *sample, radius float64) {
	from.IsSettled, s.Explored = true, 0
	s.Descents++
	if len(s.axes) > 0 {
		s.Descent = &descent{Region: s.newRegion(from.Genes, radius), Began: s.Count, First: len(s.Samples)}
		s.Descent.Weights = make([]float64, s.outputs()-1)
	}
}

// beginPolish goes on from where the best descent ended, to the last digits.
func (s *Search) beginPolish(from *sample) {
	from.IsPolished = true
	if s.beginDescent(from, polishRadius); s.Descent != nil {
		if s.Descent.IsPolish = true; s.Shape != nil {
			s.Descent.Region.Shape = s.Shape
		}
	}
}

func (s *Search) endDescent() {
	r := s.Descent.Region
	if best := s.best(); s.known[keyOf(best.Genes)] >= s.Descent.First || slices.Equal(best.Genes, r.Centre) {
		s.Shape = r.Shape
	}
	s.Descent = nil
}

// gain returns by how much one sample has less merit than another: its objective, plus its weighted excesses.
func (s *Search) gain(from, to *sample) float64 {
	if to == nil || to.hasFailed() {
		return math.Inf(-1)
	}
	gain := from.Outputs[0] - to.Outputs[0]
	for j, weight := range s.Descent.Weights {
		gain += weight * (s.excess(1+j, from.Outputs[1+j]) - s.excess(1+j, to.Outputs[1+j]))
	}
	return gain
}

// noiseOfMerit returns the deviation of the merit near a sample. A constraint adds to it where it may bind.
func (s *Search) noiseOfMerit(p *sample) float64 {
	sum, _ := deviation(s.Samples, 0)
	for j, weight := range s.Descent.Weights {
		if s.IsNoisy && s.mayBind(p, 1+j) {
			noise, _ := deviation(s.Samples, 1+j)
			sum = math.Hypot(sum, weight*noise)
		}
	}
	return sum
}

// judge moves the region to the best point of the last round, and sizes it by how well the model foresaw its step.
func (s *Search) judge() {
	d := s.Descent
	r, centre := &d.Region, s.find(d.Region.Centre)
	if d.Expected > 0 {
		switch ratio := s.gain(centre, s.find(d.Tried[0])) / d.Expected; {
		case math.IsInf(ratio, -1): // The point failed, and the next step will keep away from it.
			r.Radius *= 0.9
		case ratio > 0.7:
			r.Radius *= min(max(0.5, 2*d.Length), 2)
		case ratio > 0.1:
			r.Radius *= min(max(0.5, d.Length), 1)
		case d.WasPoised:
			r.Radius *= 0.5 * min(max(d.Length, 0.2), 1)
		default:
			r.Radius *= 0.85 * min(max(2*d.Length, 0.3), 1)
			d.IsStuck = true
		}
	} else if len(d.Tried) > 0 {
		r.Radius *= 0.97 // Rounds that only improve the model shrink it too, so that the descent ends.
	}
	most, noise := 0.0, s.noiseOfMerit(centre)
	for _, genes := range d.Tried {
		// The weights are 0 until a step has been planned, and till then no move may add to the violation.
		isWeighed := floats.Sum(d.Weights) > 0
		p := s.find(genes)
		gain := s.gain(centre, p)
		if d.Faint++; math.Abs(gain) > 4*noise {
			d.Faint = max(d.Faint-2, 0)
		}
		if gain > most && (isWeighed || s.violation(p.Outputs) <= s.violation(centre.Outputs)) {
			r.Centre, most = genes, gain
		}
	}
	d.Gained += most
	r.Radius, d.Tried, d.Expected = min(r.Radius, mostRadius), nil, 0
}

// descend takes a descent one round on.
func (s *Search) descend() {
	d := s.Descent
	if d.Corrections > 0 {
		s.restoreAndEnd()
		return
	}
	s.judge()
	f, centre := s.frameOf(d.Region), s.find(d.Region.Centre)
	// A region that stays tiny for long has met a kink, and not a valley.
	patience := 200 + 200*len(s.axes)
	if d.Region.Radius < polishRadius/10 {
		patience = 100 + 30*len(s.axes)
	}
	isOverdue := s.Count-d.Began > patience
	isDrowned := s.IsNoisy && (d.Faint > len(s.axes)+2 || 4*s.Count > 3*s.horizon() && s.isRefining())
	// On a smooth function, steps become negligible before the region has shrunk so far.
	hasCollapsed := d.Region.Radius < collapsedRadius && !d.IsPolish
	s.IsRough = s.IsRough || isOverdue || hasCollapsed
	if isDrowned {
		s.restoreAndEnd()
		return
	}
	if d.Region.Radius < leastRadius || isOverdue || s.hasMerged(f, centre) {
		s.endDescent()
		return
	}
	l := s.fitLocal(f, centre)
	var geometry [][]float64
	isPoised := false
	if l == nil {
		for range s.AtOnce {
			genes, _ := f.towards(f.anyDirection(s.random), 1)
			geometry = append(geometry, genes)
		}
	} else {
		var doubt float64
		geometry, doubt = s.leastKnown(f, l.expansions[0].taylor)
		isPoised = doubt < 1
		if isBlind := doubt > 100 && l.expansions[0].freedom < 1; isPoised || !d.IsStuck && !isBlind {
			if isOver := s.step(f, centre, l, isPoised); isOver {
				s.endDescent()
				return
			}
		}
	}
	d.IsStuck = false
	for _, genes := range geometry {
		if len(s.Queue) < s.AtOnce && (!isPoised || len(s.Queue) > 0) {
			s.request(genes)
		}
	}
	if len(s.Queue) == 0 {
		d.Region.Radius /= 5
	}
	for _, r := range s.Queue {
		d.Tried = append(d.Tried, r.Genes)
	}
}

// hasMerged reports whether a descent has come to where an earlier one did better.
func (s *Search) hasMerged(f frame, centre *sample) bool {
	best := s.best()
	isEarlier := s.known[keyOf(best.Genes)] < s.Descent.First
	return best != centre && best.IsSettled && isEarlier && !s.Descent.IsPolish && s.violation(best.Outputs) == 0 &&
		slices.Equal(best.Genes[:s.Integers], centre.Genes[:s.Integers]) &&
		s.distance(best.Genes, f.centre) < guessRadius && s.gain(centre, best) > 0
}

// leastKnown returns the geometry steps: points of the region where the model is least certain, and the largest
// doubt. That is the model's deviation, and is 1 if it is as large as an unknown curvature would make it.
func (s *Search) leastKnown(f frame, t *taylor) (points [][]float64, most float64) {
	const tries, usualLength = 6, 0.5
	var taken [][]float64 // orthonormal
	for range min(s.AtOnce, len(s.axes)) {
		var best []float64
		largest := 0.0
		for try := range tries {
			z := f.anyDirection(s.random)
			for range try % 3 {
				z = t.turnToLeastKnown(z)
			}
			orthogonalise(z, taken)
			genes, holds := f.towards(z, usualLength)
			z = f.place(genes)
			if length := floats.Norm(z, 2); holds && length > 0.1*usualLength && s.isNew(genes) {
				if doubt := t.deviationAt(z) / length; doubt > largest {
					best, largest = genes, doubt
				}
			}
		}
		if best == nil {
			break
		}
		z := f.place(best)
		orthogonalise(z, taken)
		floats.Scale(1/max(floats.Norm(z, 2), 1e-9), z)
		points, taken, most = append(points, best), append(taken, z), max(most, largest)
	}
	return points, most
}

// orthogonalise removes from z its parts along some orthonormal vectors, by Gram-Schmidt.
func orthogonalise(z []float64, basis [][]float64) {
	for _, other := range basis {
		floats.AddScaled(z, -floats.Dot(z, other), other)
	}
}

// step queues the models' best point, if it promises enough. It reports whether the descent is over.
func (s *Search) step(f frame, centre *sample, l *local, isPoised bool) (isOver bool) {
	d, p := s.Descent, s.newSubproblem(f, l.models)
	genes, multipliers := p.solve(1)
	z := f.place(genes)
	expected := s.weigh(p, centre, z, multipliers)
	// A step aimed at a constraint's very edge would often end outside it, so it keeps a margin for the model's error.
	for j := range p.constraints {
		c, e := &p.constraints[j], l.expansions[1+j]
		affordable := max(expected, 0) / (4 * math.Abs(multipliers[j]) * float64(len(multipliers)))
		if c.low < c.high && multipliers[j] != 0 {
			c.tighten(min(e.amplitudes[0]*e.deviationAt(z), affordable) + 1e-14*c.reach()/d.Region.Radius)
		}
	}
	if slices.ContainsFunc(multipliers, func(x float64) bool { return x != 0 }) {
		genes, _ = p.solve(1)
	}
	genes, holds := s.snap(genes)
	z = f.place(genes)
	expected = s.expectedGain(p, centre, z)
	if y := centre.Outputs[0]; l.isSquared {
		expected = y - math.Sqrt(max(y*y-2*y*expected, 0))
	}
	length := floats.Norm(z, 2)

	if s.isNegligible(centre, expected, length) || !holds || !s.request(genes) {
		return isPoised && (length < 0.5 && holds || d.Region.Radius < polishRadius)
	}
	d.Expected, d.Length, d.WasPoised = expected, length, isPoised
	if e := l.expansions[0]; e.freedom >= 1 {
		d.Region.reshape(p.curvature(multipliers), 0.01*floats.Norm(p.objective.slope, 2), 0.4)
	}
	s.speculate(f, p, z)
	return false
}

// isNegligible reports whether a step promises too little to be worth an evaluation.
func (s *Search) isNegligible(centre *sample, expected, length float64) bool {
	if s.violation(centre.Outputs) > 0 && expected > 0 && s.Descent.Region.Radius > 1e-9 {
		return false
	}
	least := max(1e-9*s.Descent.Gained, 1e-15*math.Abs(centre.Outputs[0]))
	if s.IsNoisy {
		least = max(least, s.noiseOfMerit(centre)/2)
	}
	// A descent that has no hope of the best so far needs no precision.
	if best := s.best(); s.violation(best.Outputs) == 0 && !s.Descent.IsPolish {
		share := 0.01
		if length > 0.9 {
			share /= 10
		}
		least = max(least, share*(centre.Outputs[0]-best.Outputs[0]))
	}
	return !(expected > least)
}

// weigh sets the weights of the merit, so that it has the problem's minimum and a step to z lowers it.
// It returns by how much.
func (s *Search) weigh(p *subproblem, centre *sample, z, multipliers []float64) float64 {
	weights := s.Descent.Weights
	for j, c := range p.constraints {
		weights[j] = max(2*math.Abs(multipliers[j]), weights[j]/2, 1e-3*p.objective.reach()/c.reach())
	}
	if mended := p.shortfall(make([]float64, len(z))) - p.shortfall(z); mended > 1e-9 {
		raise := max(-2*s.expectedGain(p, centre, z), 0) / mended
		for j, c := range p.constraints {
			weights[j] += raise / c.reach()
		}
	}
	return s.expectedGain(p, centre, z)
}

func (s *Search) expectedGain(p *subproblem, centre *sample, z []float64) float64 {
	gain := -p.objective.changeAt(z)
	for j, c := range p.constraints {
		gain += s.Descent.Weights[j] * (s.excess(1+j, centre.Outputs[1+j]) - s.excess(1+j, c.value+c.changeAt(z)))
	}
	return gain
}

// speculate fills the idle workers with points beside a step to z: a longer or a shorter step, and then points
// around its end, which give the slope there.
func (s *Search) speculate(f frame, p *subproblem, z []float64) {
	length, end := floats.Norm(z, 2), s.Queue[0].Genes
	for _, other := range []float64{2.5, 0.4 * length} {
		if s.AtOnce > 2*len(s.Queue)+1 && (other < 1 || length > 0.9) {
			genes, _ := p.solve(other)
			s.request(genes)
		}
	}
	f.centre = end
	for try := 0; try < 2*s.AtOnce && len(s.Queue) < s.AtOnce-min(s.AtOnce/3, len(s.axes)); try++ {
		genes, _ := f.towards(f.anyDirection(s.random), max(length, 0.1)/2)
		s.request(genes)
	}
}
