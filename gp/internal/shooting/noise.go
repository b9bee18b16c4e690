package shooting

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gpreg/gpreg/gp/internal/noise"
	"github.com/gpreg/gpreg/internal/dynamics"
)

// Noise is how one state departs from its equation, and its measurements from it.
type Noise struct {
	noise.Growth
	Strays []int // among the state's own measurements

	// Variance is that of a measurement of the usual size. Diffusion is the variance that disturbances add to the state
	// in unit time. It stands for whatever the equation leaves out, and is 0 if that is nothing.
	Variance, Diffusion float64
}

// WeighsLike reports whether two noises have the same growth and the same strays.
func (n Noise) WeighsLike(other Noise) bool {
	return n.Growth == other.Growth && slices.Equal(n.Strays, other.Strays)
}

// diffusionNats is the price of a disturbance. It is about that of a short term, which is the better explanation.
const diffusionNats = 14

// level is the usual scale of a state's errors under a growth.
func (s *state) level(g noise.Growth) float64 {
	const looks = 64
	sum, count := 0.0, 0.0
	for i := 0; i < len(s.values) && g.Power > 0; i += 1 + len(s.values)/looks {
		sum, count = sum+math.Log(g.Scale(s.values[i])), count+1
	}
	return math.Exp(sum / max(count, 1))
}

// FirstNoise returns the noise that goes with FirstPath and with rates of 0.
func (t *Table) FirstNoise(infers bool) []Noise {
	path, all := t.FirstPath(), make([]Noise, len(t.states))
	if infers {
		all = t.Infer(&path, all)
	}
	shapes := t.weigh(&path, all)
	for k, x := range path.States {
		var errors, changes []float64
		for node := range path.Times {
			if at := node*len(all) + k; shapes.measurements[at] > 0 {
				errors = append(errors, math.Pow(shapes.Residuals[at], 2)/shapes.measurements[at])
			}
			if at := node*len(all) + k; shapes.Steps[node] > t.instant && t.States[k].Rate == 0 {
				changes = append(changes, math.Pow(x[2*node+2]-x[2*node], 2)/shapes.steps[at])
			}
		}
		if errors != nil {
			all[k].Variance = stat.Mean(errors, nil)
		}
		if changes != nil {
			all[k].Diffusion = stat.Mean(changes, nil)
		}
	}
	t.bound(all)
	return all
}

// Infer returns the noise with the growth and the strays that the residuals of a path show.
func (t *Table) Infer(p *Path, all []Noise) []Noise {
	all = slices.Clone(all)
	for k := range t.states {
		if fit, ok := t.inferErrors(p, k); ok && !fit.IsRounding {
			all[k].Growth, all[k].Strays = fit.Growth, fit.Strays
		}
	}
	return all
}

// Drifts returns those of Solution for the residuals of an unbroken path.
func (t *Table) Drifts(p *Path, all []Noise) (drifts []float64) {
	w := t.weigh(p, all)
	for k := range all {
		var errors []float64
		for at := k; at < len(w.Variances); at += len(all) {
			if w.Variances[at] > 0 {
				errors = append(errors, w.Residuals[at]/math.Sqrt(w.Variances[at]))
			}
		}
		drift, _ := driftOf(errors, w.Scoring[k].LeastScale)
		drifts = append(drifts, drift)
	}
	return drifts
}

// driftOf returns the correlation of each error with the last and the nats that it gains, or 0 if that is not worth its
// price. Errors whose variance is far below the least that is allowed for do not count.
func driftOf(errors []float64, leastVariance float64) (drift, gain float64) {
	const driftNats = 2
	if n := len(errors); n > 0 {
		drift = floats.Dot(errors[1:], errors[:n-1]) / max(floats.Dot(errors, errors), float64(n)*leastVariance)
		if gain = -float64(n)/2*math.Log1p(-drift*drift) - driftNats; drift > 0 && gain > 0 {
			return drift, gain
		}
	}
	return 0, 0
}

// Precisions returns the weight of each state's measurement on each row, for a Variance of 1. It is 0 in a gap, and
// for a stray.
func (t *Table) Precisions(p *Path, all []Noise) [][]float64 {
	precisions, shapes := make([][]float64, len(all)), t.weigh(p, all).measurements
	for k := range all {
		precisions[k] = make([]float64, len(t.Times))
		for node, row := range p.Rows {
			if shape := shapes[node*len(all)+k]; shape > 0 {
				precisions[k][row] = 1 / shape
			}
		}
	}
	return precisions
}

// inferErrors infers the noise of state k from its residuals. It reports false if the state is hidden or level.
func (t *Table) inferErrors(p *Path, k int) (noise.Fit, bool) {
	if t.states[k].errors == nil {
		return noise.Fit{}, false
	}
	return t.states[k].errors.Infer(noise.Formula{Values: t.measuredAlong(p, k), Parameters: float64(len(t.Runs))}), true
}

// measuredAlong returns state k of a path wherever it was measured.
func (t *Table) measuredAlong(p *Path, k int) (values []float64) {
	for node, row := range p.Rows {
		if measured := t.States[k].Measured; measured != nil && p.IsRow(node) && !math.IsNaN(measured[row]) {
			values = append(values, p.States[k][2*node])
		}
	}
	return values
}

// bound keeps each variance large enough to matter, since one that does not could never grow again.
func (t *Table) bound(all []Noise) {
	const leastShare = 0.01
	for k := range all {
		n := &all[k]
		n.Variance = max(n.Variance, leastShare*n.Diffusion*t.step, leastShare*math.Pow(Resolution*t.states[k].spread, 2))
	}
}

// Loosen returns the noise with some disturbance in every equation, so that each can be changed by itself.
// With a strength of 1, the disturbance over a row is as large as the error of a measurement.
func (t *Table) Loosen(all []Noise, strength float64) []Noise {
	all = slices.Clone(all)
	for k, s := range t.States {
		if least := strength * all[k].Variance / t.step; s.Rate > 0 {
			all[s.Rate].Diffusion = max(all[s.Rate].Diffusion, strength*least/(t.step*t.step))
		} else if s.Measured != nil {
			all[k].Diffusion = max(all[k].Diffusion, least)
		}
	}
	return all
}

// Witness returns the state whose measurements alone judge the equation of state k, since its disturbances are far
// above their errors. Otherwise it returns -1.
func (t *Table) Witness(all []Noise, k int) int {
	const far = 3
	disturbance := all[k].Diffusion * t.step
	if owner := slices.IndexFunc(t.States, func(s dynamics.State) bool { return s.Rate == k }); k > 0 && owner >= 0 {
		k, disturbance = owner, disturbance*t.step*t.step
	}
	if t.States[k].Measured == nil || disturbance < far*all[k].Variance {
		return -1
	}
	return k
}

// weighting is a reference with what only the host needs of it.
type weighting struct {
	dynamics.Reference
	// These are the variances of the measurements and of the steps, for a Variance and a Diffusion of 1.
	measurements, steps []float64
	// overhead turns the nats of the innovations into those of the rows and the noise.
	overhead float64
}

// weigh returns a reference that lacks only its points.
func (t *Table) weigh(p *Path, all []Noise) *weighting {
	d, nodes := len(all), len(p.Times)
	w := &weighting{measurements: make([]float64, nodes*d), steps: make([]float64, nodes*d)}
	w.States, w.Steps, w.Scoring = t.variables, make([]float64, nodes), make([]dynamics.Scoring, d)
	w.Residuals, w.Variances, w.Disturbances = make([]float64, nodes*d), make([]float64, nodes*d), make([]float64, nodes*d)
	for node := range nodes {
		w.Steps[node] = t.stepAfter(p, node)
	}
	for k, n := range all {
		t.weighSteps(w, p, k, n)
		if s := &t.states[k]; s.rows != nil {
			t.weighMeasurements(w, p, k, n)
		}
	}
	for k, s := range t.States {
		for node := 0; node < nodes && s.Rate > 0; node++ { // A disturbance of a rate moves its state within the step.
			w.Disturbances[node*d+k] = w.Disturbances[node*d+s.Rate] * w.Steps[node] * w.Steps[node] / 12
		}
	}
	t.setPriors(w, p)
	return w
}

// weighSteps lets disturbances grow as the errors do, unless the state passes through 0 with no pause.
func (t *Table) weighSteps(w *weighting, p *Path, k int, n Noise) {
	s, x, d := &t.states[k], p.States[k], len(t.states)
	growth := n.Growth
	if s.isSigned {
		growth = noise.Growth{}
	}
	level := s.level(growth)
	for node, step := range w.Steps {
		if step > 0 {
			scale := growth.Scale(max(math.Abs(x[2*node]), math.Abs(x[2*node+2]))) / level
			w.steps[node*d+k] = step * t.paces[p.Rows[node]] * scale * scale
			w.Disturbances[node*d+k] = n.Diffusion * w.steps[node*d+k]
		}
	}
	if n.Diffusion > 0 {
		w.overhead += diffusionNats
	}
}

func (t *Table) weighMeasurements(w *weighting, p *Path, k int, n Noise) {
	s, d, strays := &t.states[k], len(t.states), n.Strays
	level, floor, scoring := s.level(n.Growth), math.Pow(Resolution*s.spread, 2), &w.Scoring[k]
	next, lastRun := 0, int32(-1)
	for node, row := range p.Rows {
		if next == len(s.rows) || s.rows[next] != int(row) {
			continue
		}
		y, x, at := s.values[next], p.States[k][2*node], node*d+k
		if next++; len(strays) > 0 && strays[0] == next-1 {
			strays = strays[1:]
			continue
		}
		// A rough path may pass through 0 where the measurements do not.
		scale := n.Scale(max(math.Abs(x), math.Abs(y)/2)) / level
		w.measurements[at] = scale * scale / t.Weight(k, int(row))
		w.Residuals[at], w.Variances[at] = y-x, n.Variance*w.measurements[at]+floor
		scoring.LeastScale = max(scoring.LeastScale, floor/w.Variances[at])
		if t.runOf[row] == lastRun {
			scoring.Count++
		}
		lastRun = t.runOf[row]
	}
	if s.errors != nil {
		w.overhead += s.errors.Price(noise.Model{Growth: n.Growth, Strays: n.Strays})
	}
}

// setPriors leaves the starts free. A prior as wide as a state's spread could cancel every digit of its errors, so a
// narrower one is used, around the path, and the difference is paid for in the overhead.
func (t *Table) setPriors(w *weighting, p *Path) {
	const wide = 1e6
	d, shares := len(t.states), make([]float64, len(t.states))
	for at, variance := range w.Variances {
		if spread := t.states[at%d].spread; variance > 0 {
			shares[at%d] = min(max(shares[at%d], wide*(variance+w.Disturbances[at])/(spread*spread)), wide)
		}
	}
	for k, s := range t.states {
		share := shares[k]
		if s.rows == nil {
			s.spread, share = math.Hypot(spreadOf(p.States[k]), stat.Mean(p.States[k], nil)), min(slices.Max(shares), 1)
		}
		w.Scoring[k].Prior = share * s.spread * s.spread
		w.overhead -= float64(len(t.Runs)) * math.Log(share) / 2
	}
}

// share returns the part of the states' variance that some nats stand for, on the scales where the errors are even.
func (t *Table) share(nats float64, all []Noise) (share float64, rows int) {
	for k, s := range t.states {
		if s.rows == nil {
			continue
		}
		stable := make([]float64, len(s.values))
		for i, y := range s.values {
			stable[i] = all[k].Stabilise(y)
		}
		nats -= float64(len(s.rows)) * math.Log(spreadOf(stable)*s.level(all[k].Growth))
		rows += len(s.rows)
	}
	return min(max(math.Exp(2*nats/float64(rows)), Resolution*Resolution), 1), rows
}
