package surrogate

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gpreg/gpreg/internal/genetic"
)

// surface is the response surface method. It evaluates points around a centre twice each, and fits quadratics to all
// those nearby by least squares. The region grows until the fit is worse than the repeats can explain.
type surface struct {
	Region region
	Chosen []float64 // the latest centre that has been evaluated, and is no less feasible than those before
	Unfair int       // how many of its evaluations came before it was chosen
	Before int       // the same, of the region's centre
}

// Choice is the best guess at the minimum of a noisy function.
type Choice struct {
	Genes         []float64
	Score         genetic.Score // of its mean answer
	Error         float64       // the standard error of its objective
	Draws, Unfair int           // its evaluations, and how many of the first had a part in its choice
}

// Choice returns nil if the function has shown no noise, or has several objectives.
func (s *Search) Choice() *Choice {
	if !s.IsNoisy || s.Objectives > 1 {
		return nil
	}
	var p *sample
	unfair := 0
	if f := s.Surface; f != nil {
		if p, unfair = s.find(f.Region.Centre), f.Before; s.breach(p, 0) > s.breach(s.find(f.Chosen), 0) {
			p, unfair = s.find(f.Chosen), f.Unfair
		}
	}
	if p == nil || p.hasFailed() || s.breach(p, 0) > 0 && s.breach(p, 0) > s.breach(s.safest(), 0) {
		p = s.safest()
		unfair = p.Draws
	}
	noise, _ := deviation(s.Samples, 0)
	if s.Residuals > 0 && p.Outputs[0] > 0 { // The objective may be the root of the output.
		noise *= p.Objective / p.Outputs[0]
	}
	score := genetic.Score{Objective: p.Objective, Violation: s.violation(p.Outputs)}
	return &Choice{p.Genes, score, noise / math.Sqrt(float64(p.Answers)), p.Draws, unfair}
}

// bestByBound returns the best sample by confidence bounds: the means of the objective and of the inequalities, plus some
// standard errors. A positive count favours what is surely good, and a negative one what may yet be.
func (s *Search) bestByBound(errors, inequalityErrors float64) (best *sample) {
	noise := make([]float64, s.outputs())
	for k := range noise {
		noise[k], _ = deviation(s.Samples, k)
	}
	least := genetic.Worst()
	for _, p := range s.Samples {
		if p.hasFailed() {
			continue
		}
		share := 1 / math.Sqrt(float64(p.Answers))
		score := genetic.Score{Objective: p.Outputs[0] + errors*share*noise[0]}
		for k := 1; k < len(noise); k++ {
			if k <= s.Inequalities {
				score.Violation += s.excess(k, p.Outputs[k]+inequalityErrors*share*noise[k])
			} else {
				score.Violation += max(s.excess(k, p.Outputs[k])-noise[k], 0)
			}
		}
		if score.Beats(least) {
			best, least = p, score
		}
	}
	return best
}

// affordsSurface reports whether enough of the budget will be left, after some more evaluations, to fit a response
// surface and to act on it.
func (s *Search) affordsSurface(after int) bool {
	const atCentres = 5 // the evaluations of its first centre, and of the one that it leads to
	return s.left()-after-s.keptBack() >= 2*s.leastOuter()+atCentres
}

// leastOuter returns how many points away from its centre a response surface needs.
func (s *Search) leastOuter() int { return 2*len(s.axes) + 3 }

// keptBack returns how many evaluations the last centre of a response surface may need, to meet the constraints.
func (s *Search) keptBack() int {
	if len(s.quietConstraints(s.middle())) > 0 {
		return s.confirmations() + mostCorrections
	}
	return s.confirmations()
}

// isRefining reports whether a noisy search has turned from its descents to refineUnderNoise. They go on until its last
// few evaluations if it cannot afford a response surface, or has no feasible point for one to begin from.
func (s *Search) isRefining() bool {
	const lastRepeats = 2
	switch {
	case !s.IsNoisy || 10*s.Count < 3*s.horizon():
		return false
	case s.Surface != nil || s.Integers == len(s.Low) || s.left() <= max(s.confirmations(), lastRepeats):
		return true
	}
	return s.affordsSurface(0) && s.miss(s.bestByBound(1, 0)) == 0
}

// refineUnderNoise first repeats whichever point may be the best, by its lower confidence bound, and then fits response
// surfaces around the winner.
func (s *Search) refineUnderNoise() {
	hasReals, repeats := s.Integers < len(s.Low), max(s.AtOnce, s.Count/200)
	switch {
	case s.left() <= s.confirmations():
		s.confirm()
	case s.Surface != nil && s.Corrections > 0:
		if s.Corrections--; s.Corrections == 0 || !s.restoreCentre() {
			s.Corrections = 0
			s.surround()
		}
	case s.Surface != nil:
		s.refitSurface()
	case hasReals && s.affordsSurface(0) && (100*s.Count >= 37*s.horizon() || !s.affordsSurface(repeats)):
		s.beginSurface(s.bestByBound(1, 0))
	case !hasReals && s.Round%4 == 0 && 10*s.Count < 8*s.horizon():
		s.explore()
	default:
		s.repeat(s.bestByBound(-2, -2).Genes, repeats)
	}
}

// beginSurface starts wide if a noisy constraint may bind. The descents have then gathered around a lucky draw, which says
// nothing of the scale on which that constraint changes.
func (s *Search) beginSurface(centre *sample) {
	r := s.newRegion(centre.Genes, 0.1*s.diagonal())
	if !s.mayBindNoisily(centre) {
		r = s.regionClearOfNoise(centre, r.Radius)
	}
	s.Surface = &surface{Region: r, Before: centre.Draws}
	s.surround()
}

// mayBindNoisily reports whether a noisy inequality is within reach of its noise at a point.
func (s *Search) mayBindNoisily(p *sample) bool {
	for k := 1; k <= s.Inequalities; k++ {
		if s.mayBind(p, k) {
			return true
		}
	}
	return false
}

// mayBind reports whether a constraint is noisy, and within reach of its noise at a point.
func (s *Search) mayBind(p *sample, k int) bool {
	noise, _ := deviation(s.Samples, k)
	return !s.isQuiet(k) && s.excess(k, p.Outputs[k]+clearOfNoise*noise) > 0
}

// clearOfNoise is the deviations by which a change stands clear of the noise.
const clearOfNoise = 4

// regionClearOfNoise takes a radius at which the objective has risen clear of the noise, up to a limit.
func (s *Search) regionClearOfNoise(centre *sample, mostRadius float64) region {
	noise, _ := deviation(s.Samples, 0)
	r := s.newRegion(centre.Genes, 1)
	var rises, lengths []float64
	ranked := s.ranked()
	for _, p := range ranked {
		rises = append(rises, math.Abs(p.Outputs[0]-centre.Outputs[0]))
	}
	if s.Shape != nil && floats.Max(rises) > 1e4*noise { // Then the descents could see the function's shape.
		r.Shape = s.Shape
	}
	f := s.frameOf(r)
	for i, p := range ranked {
		if rises[i] > clearOfNoise*noise && s.haveSameWords(p.Genes, centre.Genes) {
			lengths = append(lengths, floats.Norm(f.place(p.Genes), 2))
		}
	}
	slices.Sort(lengths)
	if r.Radius = mostRadius; lengths != nil {
		r.Radius = min(r.Radius, 1.5*lengths[min(len(s.axes), len(lengths)-1)])
	}
	return r
}

// surround queues the centre and points around it, each twice. It leaves enough of the budget to try one more centre.
func (s *Search) surround() {
	const mostPairs = 100
	f := s.frameOf(s.Surface.Region)
	s.repeat(f.centre, 2)
	pairs := min(max(len(s.axes)+3, s.Count/25, s.AtOnce), max(mostPairs, s.AtOnce))
	spare := s.left() - 3 - s.keptBack()
	if spare < 3*pairs {
		pairs = spare / 2
	}
	var direction []float64
	for k := range pairs {
		if k%2 == 0 {
			direction = f.anyDirection(s.random)
		}
		floats.Scale(-1, direction) // Opposite points keep the slope apart from the curvature.
		genes, holds := f.towards(direction, 1-0.6*math.Pow(s.random.Float64(), 2))
		if holds {
			s.repeat(genes, 2)
		}
	}
}

// refitSurface moves the centre towards the minimum of new quadratics, and resizes the region by how well they fit.
func (s *Search) refitSurface() {
	state := s.Surface
	r := &state.Region
	if centre := s.find(r.Centre); centre != nil && !centre.hasFailed() {
		if s.breach(centre, 0) <= s.breach(s.find(state.Chosen), 0) {
			state.Chosen, state.Unfair = r.Centre, state.Before
		}
	} else if state.Chosen != nil {
		r.Centre, state.Before, r.Radius = state.Chosen, state.Unfair, 0.7*r.Radius
	}
	f := s.frameOf(*r)
	if fit := s.regress(f); fit != nil {
		p, genes, multipliers := s.stepWithMargins(f, fit)
		if genes, holds := s.snap(genes); holds && !slices.Equal(genes, r.Centre) {
			r.Centre, state.Before = genes, s.drawsAt(genes)
		}
		r.reshape(p.curvature(multipliers), fit.blur+0.05*floats.Norm(p.objective.slope, 2), 0.4)
		r.Radius = min(max(r.Radius*fit.growth, leastRadius), s.diagonal()/2)
	}
	if len(s.quietConstraints(r.Centre)) > 0 && s.find(r.Centre) == nil {
		s.repeat(r.Centre, 1)
		s.Corrections = mostCorrections + 1
		return
	}
	s.surround()
}

// stepWithMargins minimises the models. A constraint's margin is for the error of the mean by which the result will be
// judged, and for the model's error where the step ends. A step seeks out that error, so it is solved again if that is large.
func (s *Search) stepWithMargins(f frame, fit *regression) (p *subproblem, genes, multipliers []float64) {
	const rounds, length = 3, 0.6
	genes, leverage := f.centre, 0.0
	for round := range rounds {
		there := fit.leverage(f.place(genes))
		if round > 0 && (there <= leverage || len(p.constraints) == 0) {
			break
		}
		p, leverage = s.newSubproblem(f, fit.models), there
		for j := range p.constraints {
			p.constraints[j].tighten(2 * math.Sqrt(leverage+1/float64(genetic.FinalRepeats(s.Budget))) * fit.scatter[1+j])
		}
		genes, multipliers = p.solve(length)
	}
	return p, genes, multipliers
}

// regression is a least-squares quadratic for each output.
type regression struct {
	models  []quadratic
	scatter []float64     // of one evaluation about each
	inverse *mat.SymDense // of the Gram matrix
	isFull  bool
	blur    float64 // about the error of the objective's curvature
	growth  float64 // the factor that suits the radius
}

// leverage returns the variance of a model at a place, for a scatter of 1. It is at most that of one evaluation.
func (r *regression) leverage(z []float64) float64 {
	row := terms(z, r.isFull)
	at := mat.NewVecDense(len(row), row)
	return min(mat.Inner(at, r.inverse, at), 1)
}

// terms returns those of a quadratic, with or without the products of two coordinates.
func terms(z []float64, isFull bool) []float64 {
	row := append([]float64{1}, z...)
	for a, x := range z {
		row = append(row, x*x/2)
		for b := 0; b < a && isFull; b++ {
			row = append(row, x*z[b])
		}
	}
	return row
}

// regress returns nil while there are too few samples in the region.
func (s *Search) regress(f frame) *regression {
	const reach, mostFull = 1.25, 20
	var near, inner, outer []*sample
	var places [][]float64
	for _, p := range s.Samples {
		if p.hasFailed() || !s.haveSameWords(p.Genes, f.centre) {
			continue
		}
		z := f.place(p.Genes)
		if length := floats.Norm(z, 2); length < reach {
			if near, places = append(near, p), append(places, z); length < 0.4 {
				inner = append(inner, p)
			} else {
				outer = append(outer, p)
			}
		}
	}
	n := len(s.axes)
	if len(outer) < s.leastOuter() {
		return nil
	}
	isFull := n <= mostFull && len(outer) >= (n+1)*(n+2)/2+n
	count := len(terms(places[0], isFull))
	x, y := mat.NewDense(len(near), count, nil), mat.NewDense(len(near), s.outputs(), nil)
	for i, p := range near {
		weight := math.Sqrt(float64(p.Answers))
		floats.ScaleTo(x.RawRowView(i), weight, terms(places[i], isFull))
		floats.ScaleTo(y.RawRowView(i), weight, floats.SubTo(y.RawRowView(i), p.Outputs, near[0].Outputs))
	}
	var gram, inverse mat.SymDense
	gram.SymOuterK(1, x.T())
	for k := range count { // Rules and integers leave some terms undetermined.
		gram.SetSym(k, k, gram.At(k, k)+1e-5)
	}
	var factor mat.Cholesky
	var moments, coefficients, misses mat.Dense
	moments.Mul(x.T(), y)
	if !factor.Factorize(&gram) || factor.SolveTo(&coefficients, &moments) != nil || factor.InverseTo(&inverse) != nil {
		return nil
	}
	misses.Mul(x, &coefficients)
	misses.Sub(y, &misses)

	fit := &regression{inverse: &inverse, isFull: isFull}
	freedom, worst := float64(max(len(near)-count, 1)), math.Inf(-1)
	for k := range s.outputs() {
		q := quadraticOf(mat.Col(nil, k, &coefficients), n, isFull)
		q.value += near[0].Outputs[k]
		scatter := mat.Norm(misses.ColView(k), 2) / math.Sqrt(freedom)
		fit.models, fit.scatter = append(fit.models, q), append(fit.scatter, scatter)
		// This is the F test for lack of fit, in deviations. A constraint counts only if it is noisy and near.
		noise, repeats := deviation(near, k)
		if k == 0 && !s.isQuiet(0) || k > 0 && !s.isQuiet(k) && q.value+q.reach() > 0 {
			worst = max(worst, 2*math.Log(scatter/noise)/math.Sqrt(2/freedom+2/float64(max(repeats, 1))))
		}
	}
	if centre := s.find(f.centre); centre != nil && !centre.hasFailed() {
		for _, k := range s.quietConstraints(centre.Genes) { // Its value there is known, and restoration mends the rest.
			fit.models[k].value, fit.scatter[k] = centre.Outputs[k], 0
		}
	}
	fit.blur = fit.scatter[0] * float64(n+2) * math.Sqrt(float64(n)/float64(2*len(outer)))
	calm, repeats := deviation(inner, 0)
	wild, _ := deviation(outer, 0)
	isClear := fit.models[0].reach() > 3*fit.blur
	switch {
	case worst > 5 || isClear && repeats >= 4 && wild > 3*calm && calm > 0: // The noise may grow with the value.
		fit.growth = 0.7
	case worst > 2:
		fit.growth = 0.87
	case worst > 1:
		fit.growth = 1
	case isClear:
		fit.growth = 1.15
	default:
		fit.growth = 1.4
	}
	return fit
}

// isQuiet reports whether an output has shown no noise beyond rounding.
func (s *Search) isQuiet(k int) bool {
	return !slices.ContainsFunc(s.Samples, func(p *sample) bool {
		return p.Answers > 1 && genetic.Differ(p.Outputs[k:k+1], []float64{p.Outputs[k] + math.Sqrt(p.Squares[k])})
	})
}

// quadraticOf takes the coefficients of terms.
func quadraticOf(coefficients []float64, n int, isFull bool) quadratic {
	q := quadratic{coefficients[0], coefficients[1 : 1+n], mat.NewSymDense(n, nil)}
	rest := coefficients[1+n:]
	for a := range n {
		q.curvature.SetSym(a, a, rest[0])
		rest = rest[1:]
		for b := 0; b < a && isFull; b++ {
			q.curvature.SetSym(a, b, rest[0])
			rest = rest[1:]
		}
	}
	return q
}
