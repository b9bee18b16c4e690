package shooting

import (
	"cmp"
	"math"
)

// mostNodes bounds the work that a stiff or a wild system can ask for.
func (t *Table) mostNodes(e Effort) int {
	if e.IsFinal || e.IsFine {
		return max(10_000, 4*len(t.Times))
	}
	return max(640, 3*len(t.Times)/2)
}

// parts returns how many steps each should become, so that the error of integration is a share of the noise. It returns
// nil if none need be split or none may be, and reports whether more nodes were wanted than are allowed. The filter must
// have been linearised in detail.
func (t *Table) parts(f *filter, e Estimate, share float64, mostNodes int) (_ []int, isCoarse bool) {
	const mostParts, disturbanceShare = 8, 0.2
	d, parts := len(e.Noise), make([]int, len(f.Steps))
	span := t.step * float64(len(t.Times)) / float64(len(t.Runs))
	excess := make([]float64, len(f.Steps))
	for k := range d {
		deviation := 0.0 // of the last measurement
		for node, step := range f.Steps {
			if variance := f.Variances[node*d+k]; variance > 0 {
				deviation = math.Sqrt(variance)
			}
			if step > 0 && deviation > 0 {
				// The errors of all the steps may add up, whereas disturbances mostly cancel.
				part := step * t.paces[e.Path.Rows[node]] / span
				allowed := share * max(deviation*part, disturbanceShare*math.Sqrt(f.Disturbances[node*d+k]))
				excess[node] = max(excess[node], t.localError(f, node, k)/allowed)
			}
		}
	}
	for slack := 1.0; ; slack, isCoarse = 2*slack, true {
		total := 0
		for node, ratio := range excess {
			if parts[node] = 1; ratio > slack {
				parts[node] = int(min(math.Ceil(math.Sqrt(math.Sqrt(ratio/slack))), mostParts))
			}
			total += parts[node]
		}
		if total == len(parts) || isCoarse && 10*len(parts) > 8*mostNodes {
			return nil, isCoarse
		} else if total <= mostNodes {
			return parts, isCoarse
		}
	}
}

// doubt returns the nats by which the likelihood of a path may flatter a system, since its steps are too long to solve the
// equations. That is infinite if they do not solve them at all: an implicit step that is far too long for the rates has
// many solutions, and can pass near any rows.
func (t *Table) doubt(f *filter) (nats float64) {
	const mostRough = 0.05 // of the steps
	d, rough, steps := len(t.states), 0, len(f.Steps)
	for _, step := range f.Steps {
		if step == t.instant {
			steps--
		}
	}
	for k, s := range t.states {
		variance, spread := 0.0, max(s.spread, spreadOf(f.Points[f.States[k]]))
		for node, step := range f.Steps {
			at := node*d + k
			if variance = cmp.Or(f.Variances[at], variance); step == 0 {
				continue
			} else if !(math.Abs(f.defects[at])*step/6 < 10*spread) {
				return math.Inf(1)
			}
			first, last := step*f.first[at*d+k], step*f.last[at*d+k]
			if math.Abs(first-last) > 2+0.7*max(math.Abs(first), math.Abs(last)) {
				rough++
			}
			if e := t.localError(f, node, k); variance > 0 {
				nats += math.Log1p(e*e/(variance+f.Disturbances[at])) / 2
			}
		}
	}
	if float64(rough) > mostRough*float64(steps) {
		return math.Inf(1)
	}
	return nats
}

// localError estimates that of a step from the fourth derivative of the rate, which three steps in a row show.
func (t *Table) localError(f *filter, node, k int) float64 {
	// beside returns the next step of the run in some direction, past any replicates, or -1.
	beside := func(i, direction int) int {
		for i += direction; i >= 0 && i < len(f.Steps) && f.Steps[i] > 0; i += direction {
			if f.Steps[i] > t.instant {
				return i
			}
		}
		return -1
	}
	if f.Steps[node] <= t.instant {
		return 0
	}
	three := [3]int{beside(node, -1), node, beside(node, 1)}
	if three[0] < 0 && three[2] >= 0 {
		three = [3]int{node, three[2], beside(three[2], 1)}
	} else if three[2] < 0 && three[0] >= 0 {
		three = [3]int{beside(three[0], -1), three[0], node}
	}
	if three[0] < 0 || three[2] < 0 {
		return 0
	}
	h := [3]float64{f.Steps[three[0]], f.Steps[three[1]], f.Steps[three[2]]}
	second := func(i int) float64 { return 4 * f.bends[three[i]*len(f.States)+k] / (h[i] * h[i]) }
	before, after := (h[0]+h[1])/2, (h[1]+h[2])/2
	fourth := 2 * ((second(2)-second(1))/after - (second(1)-second(0))/before) / (before + after)
	step := f.Steps[node]
	return math.Abs(fourth) * step * step * step * step * step / 720
}

// split returns the path with each step in so many equal parts, along the parabola through its three points.
func (p *Path) split(parts []int) Path {
	finer := Path{States: make([][]float64, len(p.States))}
	for node, count := range parts {
		finer.Times, finer.Rows = append(finer.Times, p.Times[node]), append(finer.Rows, p.Rows[node])
		for i := 1; i < count; i++ {
			finer.Times = append(finer.Times, p.Times[node]+(p.Times[node+1]-p.Times[node])*float64(i)/float64(count))
			finer.Rows = append(finer.Rows, p.Rows[node])
		}
		for k, x := range p.States {
			if count == 1 {
				finer.States[k] = append(finer.States[k], x[2*node], x[2*node+1])
				continue
			}
			for i := range 2 * count {
				s := float64(i) / float64(2*count)
				finer.States[k] = append(finer.States[k], x[2*node]*(1-s)*(1-2*s)+4*x[2*node+1]*s*(1-s)+x[2*node+2]*s*(2*s-1))
			}
		}
	}
	return finer
}
