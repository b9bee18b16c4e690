package cma

import "math"

// rates are the constants of a run, which follow from its sizes.
type rates struct {
	// weights go by rank. Those of the better half add up to 1, and the rest to -1.
	weights []float64
	parents float64 // the effective number in the better half

	step, damping float64 // the learning rate and the damping of the step size's path
	length        float64 // the expected length of a standard normal vector

	// penalty is for passing a mirror. It is mild at first, when it would slow the way to an optimum on a bound.
	penalty float64

	full, diagonal learning
	interval       int // the generations between decompositions
}

// learning is how fast a part of the covariance follows the evidence.
type learning struct {
	path     float64 // the share of its path that is renewed
	one      float64 // the weight of the path
	good     float64 // of the better half
	bad      float64 // of the worse half
	renewing float64 // the factor of a step that keeps the path's variance
}

const (
	// rateBoost multiplies the usual rate of learning from a generation, which evenly spread draws allow.
	rateBoost = 1.5
	// restartRate caps that rate after a restart, or a large population would learn a rugged function's ripples.
	restartRate = 0.1
)

func ratesOf(variables, population int, isRestarted bool) rates {
	n, r := float64(variables), rates{weights: make([]float64, population)}
	for k := range r.weights {
		r.weights[k] = math.Log(float64(population+1) / float64(2*k+2))
	}
	r.parents = normalise(r.weights[:population/2])
	losers := normalise(r.weights[population/2:])

	r.step = (r.parents + 2) / (n + r.parents + 5)
	r.damping = 1 + r.step + 2*max(0, math.Sqrt((r.parents-1)/(n+1))-1)
	r.length = math.Sqrt(n) * (1 - 1/(4*n) + 1/(21*n*n))

	learn := func(freedoms, most float64) (l learning) {
		l.one = 1 / (2*(freedoms/n+1)*math.Pow(n+1, 0.75) + r.parents/2)
		l.good = min(most, 1-l.one, rateBoost*l.one*(r.parents+1/r.parents-2+float64(population)/float64(2*population+10)))
		l.bad = l.good * min(1+l.one/l.good, 1+2*losers/(r.parents+2))
		l.path = math.Sqrt(r.parents*l.one) / 2
		l.renewing = math.Sqrt(l.path * (2 - l.path) * r.parents)
		return l
	}
	most := 1.0
	r.penalty = 0.25
	if isRestarted {
		most, r.penalty = restartRate, 0.6
	}
	r.full, r.diagonal = learn(n*(n+1)/2, most), learn(n, 1)
	r.interval = max(1, int(1/(n*(r.full.one+r.full.good))))
	return r
}

// normalise scales weights of one sign to a sum of 1 or -1, and returns their effective number.
func normalise(weights []float64) float64 {
	var sum, squares float64
	for _, w := range weights {
		sum, squares = sum+math.Abs(w), squares+w*w
	}
	for k := range weights {
		weights[k] /= sum
	}
	return sum * sum / squares
}
