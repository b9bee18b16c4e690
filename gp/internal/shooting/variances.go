package shooting

import (
	"math"
	"slices"
)

// variances tunes the sizes of the noise to their maximum likelihood, by the update of Fellner and Schall.
type variances struct {
	errors, disturbances []component // for each state
	hasRevived           []bool
}

func newVariances(states int) variances {
	return variances{make([]component, states), make([]component, states), make([]bool, states)}
}

// component is one variance's share of the smoothed scores.
type component struct {
	pulls, information float64
	stride             float64 // the last factor on its update, with the sign of that update
}

func (c *component) sum(shapes []float64, scores []score, first, stride int) {
	c.pulls, c.information = 0, 0
	for at := first; at < len(shapes); at += stride {
		c.pulls += shapes[at] * scores[at].pull * scores[at].pull
		c.information += shapes[at] * scores[at].information
	}
}

// update returns the next variance, and about how many nats it gains. Updates that agree in sign grow longer, since the
// plain ones crawl wherever the other variance matters more.
func (c *component) update(variance float64) (next, gain float64) {
	const mostStride, mostStep = 8, 9
	if variance == 0 || !(c.information > 0) {
		return variance, 0
	}
	step := math.Log(c.pulls / c.information)
	if step*c.stride > 0 {
		c.stride = math.Copysign(min(2*math.Abs(c.stride), mostStride), step)
	} else {
		c.stride = math.Copysign(1, step)
	}
	next = variance * math.Exp(min(max(step*math.Abs(c.stride), -mostStep), max(step, 2)))
	return next, variance * c.information * math.Abs(step) * min(math.Abs(step), 1) / 2
}

// updateNoise follows a smoothing.
func (f *fit) updateNoise(old []Noise) (all []Noise, gain float64) {
	// A disturbance that is falling is dropped once it has so few degrees of freedom.
	const leastFreedom, forcedFall = 2, 0.1
	all, d := slices.Clone(old), len(old)
	gains := make([]float64, d)
	for k := range all {
		n, disturbance := &all[k], &f.disturbances[k]
		f.errors[k].sum(f.weights.measurements, f.smoothing.measurements, k, d)
		disturbance.sum(f.weights.steps, f.smoothing.steps, k, d)
		n.Variance, gains[k] = f.errors[k].update(n.Variance)
		diffusion, diffusionGain := disturbance.update(n.Diffusion)
		if f.IsUnbroken && n.Diffusion > 0 {
			diffusion, diffusionGain = min(diffusion, forcedFall*n.Diffusion), 1
		}
		if diffusion < n.Diffusion && n.Diffusion*disturbance.information < leastFreedom {
			diffusion, diffusionGain = 0, diffusionNats
		}
		n.Diffusion, gain = diffusion, gain+diffusionGain
	}
	wanted := slices.Clone(all)
	f.bound(all)
	for k, n := range all {
		if n.Variance == wanted[k].Variance {
			gain += gains[k]
		}
	}
	return all, gain
}

// reconsider is for a fit that has settled. It drops a disturbance that is not worth its price, or brings back one
// that a score test asks for. It returns a gain of 0 if it changes nothing.
func (f *fit) reconsider(e Estimate, nats float64) (_ Estimate, gain float64) {
	const revivalRatio, mostFreedom = 8, 0.4
	d := len(e.Noise)
	for k := range e.Noise {
		n, c := &e.Noise[k], &f.disturbances[k]
		isDisturbable := f.Series.States[k].Rate == 0 && !f.IsUnbroken
		if n.Diffusion == 0 && isDisturbable && !f.hasRevived[k] && c.pulls > revivalRatio*c.information {
			n.Diffusion, f.hasRevived[k], gain = c.pulls/c.information/c.information, true, 1
		}
	}
	for k := 0; k < d && gain == 0; k++ {
		n := &e.Noise[k]
		if n.Diffusion == 0 || n.Diffusion*f.disturbances[k].information > mostFreedom*float64(len(f.Table.Times)) {
			continue
		}
		kept := slices.Clone(f.Disturbances)
		for at := k; at < len(kept); at += d {
			f.Disturbances[at] = 0
		}
		_, changes := f.worker.step(e.Numbers, f.Moves, f.ends)
		if changes != nil && f.promised(changes, f.ends)+f.weights.overhead < nats+diffusionNats {
			n.Diffusion, f.hasRevived[k], gain = 0, true, 1
		}
		copy(f.Disturbances, kept)
		f.worker.step(e.Numbers, f.Moves, f.ends)
	}
	return e, gain
}
