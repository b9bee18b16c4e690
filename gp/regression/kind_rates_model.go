package regression

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/gp"
	"github.com/gpreg/gpreg/internal/dynamics"
	"github.com/gpreg/gpreg/internal/recipe"
	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/tree"
)

// This file puts a system of differential equations into a model, and integrates it along the rows.

// withSystem returns the results of the searches on the rates with the system's own rate as the best formula of each.
func (p *Problem) withSystem(results []*gp.Result) []*gp.Result {
	results, system := slices.Clone(results), results[0].System
	for i := range results {
		result, part := *results[i], p.part(i)
		results[i], result.Short = &result, nil
		if p.clock != nil { // The constants by group come after one more variable.
			p.makeRoomForClock(&result)
		}
		if system == nil {
			continue
		}
		score := func(rate gp.Rate) gp.Formula {
			f := gp.Formula{Tree: p.expand(rate.Written), Written: rate.Written, Symbolic: rate.Symbolic}
			f.PerGroup, f.Cost = rate.PerGroup, rate.Cost
			f, _ = gp.Evaluate(part.table(part.rows), f)
			return f
		}
		best := score(system.Rates[i])
		result.Front = append(slices.DeleteFunc(slices.Clone(result.Front), func(f gp.Formula) bool {
			return f.Written.Size() >= best.Written.Size() || !(f.Loss > best.Loss)
		}), best)
		result.Best, result.Weight, result.Rivals, result.NextSetting, result.Broken = best, system.Weight, nil, nil, nil
		for _, rival := range system.Rivals {
			f := score(rival.Rates[i])
			if at := slices.IndexFunc(result.Rivals, func(r gp.Rival) bool { return gp.SameForm(r.Tree, f.Tree) }); at >= 0 {
				result.Rivals[at].Weight += rival.Weight
			} else if gp.SameForm(best.Tree, f.Tree) {
				result.Weight += rival.Weight
			} else {
				result.Rivals = append(result.Rivals, gp.Rival{Formula: f, Weight: rival.Weight})
			}
		}
		if result.Rivals != nil {
			result.NextSetting = slices.Repeat([]float64{math.NaN()}, len(p.rows.Variables))
			for k, state := range p.system.series.States {
				if state.Variable < len(result.NextSetting) {
					result.NextSetting[state.Variable] = system.NextStart[k]
				}
			}
		}
		result.Warnings = slices.DeleteFunc(slices.Clone(result.Warnings), func(w gp.Warning) bool {
			return w.Code != "gpu_unused" && w.Code != "card_failed" && w.Code != "guess_breaks_rules"
		})
	}
	return results
}

func (p *Problem) makeRoomForClock(result *gp.Result) {
	shift := func(t tree.Tree) tree.Tree {
		return t.MapVariables(func(j int) int {
			if j >= len(p.rows.Variables)-1 {
				j++
			}
			return j
		})
	}
	move := func(f *gp.Formula) {
		f.Tree, f.Written, f.Symbolic = shift(f.Tree), shift(f.Written), shift(f.Symbolic)
	}
	result.Front, result.Rivals = slices.Clone(result.Front), slices.Clone(result.Rivals)
	move(&result.Best)
	for i := range result.Front {
		move(&result.Front[i])
	}
	for i := range result.Rivals {
		move(&result.Rivals[i].Formula)
	}
}

// setErrors gives some constants the errors of a system's fit. Those that differ by group come first.
func setErrors(tuned *gp.Refitted, root [][]float64) {
	next := 0
	stdErr := func() (total float64) {
		for _, row := range root {
			total = math.Hypot(total, row[next])
		}
		next++
		return total
	}
	for j, c := range tuned.Constants {
		if c.PerGroup == nil {
			tuned.Constants[j].StdErr = stdErr()
		}
	}
	for j, c := range tuned.Constants {
		tuned.Constants[j].PerGroupStdErr = nil
		for range c.PerGroup {
			tuned.Constants[j].PerGroupStdErr = append(tuned.Constants[j].PerGroupStdErr, stdErr())
		}
	}
	if tuned.CovarianceRoot = root; next == 0 {
		tuned.CovarianceRoot = nil
	}
}

// finish integrates the formulas from the start of each run, and compares the states with the rows.
func (r *rates) finish(ctx context.Context, p *Problem, m *model.Model, best []gp.Formula) {
	unfolding := r.unfolding(p)
	all := make([]model.Trajectory, len(best))
	runs := r.series.Runs
	if p.fitted != nil {
		runs = p.fitted.Runs
		r.addOutcome(p, m, all)
	}
	for i, own := range r.thinned(runs) {
		s := r.systemAlong(own, p.fitted != nil)
		for k, f := range best {
			var numbers []tree.Tree
			for _, values := range f.PerGroup {
				numbers = append(numbers, tree.Constant(values[own.Group]))
			}
			s.Rates = append(s.Rates, unfolding.Apply(f.Tree.Substitute(len(p.rows.Variables), numbers)))
			if p.fitted != nil {
				s.Columns[s.States[k]][0] = p.fitted.States[k].Starts[i]
			}
		}
		paths := s.Trace(ctx)
		if s.IsResolved && r.endsTooSoon(p, own, paths, all) {
			s.IsResolved = false
			paths = s.Trace(ctx)
		}
		for k, path := range paths {
			measured := slices.Repeat([]float64{math.NaN()}, len(s.Times))
			if state := r.series.States[k]; state.Measured != nil {
				measured = own.pick(state.Measured)
			}
			last := r.lastFollowed(p, k, own, path.AtRows, all[k].Noise)
			all[k].Follows, all[k].Span = all[k].Follows+s.Times[last]-s.Times[0], all[k].Span+s.Times[len(s.Times)-1]-s.Times[0]
			drawn := model.Run{Times: s.Times, Measured: measured, Fitted: path.AtRows}
			if drawn.CurveTimes, drawn.Curve = path.Times, path.Values; p.fitted != nil {
				drawn.Strays = own.placesOf(p.fitted.States[k].Strays)
			}
			all[k].Runs = append(all[k].Runs, drawn)
		}
	}
	follows := true
	for k, part := range m.Parts() {
		part.Trajectory = &all[k]
		all[k].RMSE, all[k].R2 = errorsAlong(all[k].Runs)
		follows = follows && (all[k].IsHidden || all[k].Follows == all[k].Span)
	}
	for _, part := range append(m.Parts(), m) {
		if part.Stopped == string(run.Solved) && !follows {
			part.Stopped = string(run.Stagnation)
		}
	}
	m.Warnings = append(append(m.Warnings, unfolding.Warnings()...), p.checkFollows(all)...)
}

// endsTooSoon reports whether an integration gave up while it still followed the rows. That of a stiff system may need far
// more steps than its fit did.
func (r *rates) endsTooSoon(p *Problem, own thinnedRun, paths []dynamics.Path, all []model.Trajectory) bool {
	end := slices.IndexFunc(paths[0].AtRows, math.IsNaN)
	for k := 0; k < len(paths) && end > 0; k++ {
		if !all[k].IsHidden && r.lastFollowed(p, k, own, paths[k].AtRows[:end], all[k].Noise) < end-1 {
			return false
		}
	}
	return end > 0
}

// lastFollowed returns the index of the last of a run's rows up to which an integrated state stays close to the smoothed
// one, or to the measurements, which a stray does not move.
func (r *rates) lastFollowed(p *Problem, k int, own thinnedRun, path []float64, n *model.Noise) int {
	const closeShare, closeDeviations = 0.1, 4
	state := r.series.States[k]
	smooth := r.series.Variables[state.Variable].Values
	near, deviation := closeShare*stat.PopStdDev(smooth, nil), 0.0
	if n != nil { // The misfit of a wrong system passes for drifting noise, which must not excuse it.
		deviation = min(n.Deviation, 2*roughness(r.series.Times[own.First:own.End], state.Measured[own.First:own.End], n))
	}
	for i, x := range path[1:] {
		row, reach := own.rows[i+1], near
		gap := math.Abs(x - smooth[row])
		if n != nil {
			if math.IsNaN(state.Measured[row]) || slices.Contains(p.fitted.States[k].Strays, row) {
				continue
			}
			gap, reach = min(gap, math.Abs(x-state.Measured[row])), reach+closeDeviations*deviation*n.Scale(x, 0, 0)
		}
		if !(gap <= reach) {
			return i
		}
	}
	return len(path) - 1
}

// roughness estimates the deviation of a noise with no model of the path, from how far each measurement lies from the line
// through its neighbours. This is the estimator of Gasser, Sroka and Jennen-Steinmetz.
func roughness(times, measured []float64, n *model.Noise) float64 {
	squares, count := 0.0, 0.0
	before, now := -1, -1
	for after, y := range measured {
		if math.IsNaN(y) {
			continue
		} else if before >= 0 {
			share := 0.5
			if times[after] > times[before] {
				share = (times[now] - times[before]) / (times[after] - times[before])
			}
			miss := (measured[now] - (1-share)*measured[before] - share*y) / n.Scale(measured[now], 0, 0)
			squares, count = squares+miss*miss/(1+share*share+(1-share)*(1-share)), count+1
		}
		before, now = now, after
	}
	if !(squares > 0) {
		return math.Inf(1)
	}
	return math.Sqrt(squares / count)
}

// checkFollows warns of a fitted system that explains little of a state. That is no fault if the errors are independent
// and nothing disturbs the path: the rows are then very noisy, or the system is chaotic.
func (p *Problem) checkFollows(all []model.Trajectory) []model.Warning {
	const leastR2, nothing, mostDrift = 0.5, 0.02, 0.5
	isDisturbed := func(state gp.StateOutcome) bool { return state.IsDisturbed || state.Drift > mostDrift }
	for k, t := range all {
		if p.fitted == nil || p.known != nil || t.IsHidden || t.R2 >= leastR2 || t.RMSE == 0 || t.Noise.IsRounding {
			continue
		} else if t.Follows == t.Span && t.R2 < nothing || slices.ContainsFunc(p.fitted.States, isDisturbed) {
			return warningf("does_not_follow", "integrated from its start, the system does not follow %.60q; search for "+
				"longer, add any column that drives it or, if it is an input, name only the states with --target",
				p.equations[k].target)
		}
	}
	return nil
}

// thinnedRun is the rows of a run that a model keeps.
type thinnedRun struct {
	dynamics.Run
	rows []int
}

// thinned keeps every so many rows, with as large a share of each state's measurements, and both sides of each switch.
func (r *rates) thinned(runs []dynamics.Run) (thinned []thinnedRun) {
	const mostRows = 20_000
	total := 0
	for _, run := range runs {
		total += run.End - run.First
	}
	stride := 1 + (total-1)/mostRows
	for _, run := range runs {
		own, counts := thinnedRun{Run: run}, make([]int, len(r.series.States))
		for row := run.First; row < run.End; row++ {
			isKept := (row-run.First)%stride == 0 || r.lines[row-1] == r.lines[row] ||
				row+1 < run.End && r.lines[row+1] == r.lines[row]
			for k, state := range r.series.States {
				if state.Measured != nil && !math.IsNaN(state.Measured[row]) {
					isKept, counts[k] = isKept || counts[k]%stride == 0, counts[k]+1
				}
			}
			if isKept {
				own.rows = append(own.rows, row)
			}
		}
		thinned = append(thinned, own)
	}
	return thinned
}

// placesOf returns where the run keeps some rows of the series, in rising order.
func (r thinnedRun) placesOf(rows []int) (places []int) {
	for _, row := range rows {
		if at, isKept := slices.BinarySearch(r.rows, row); isKept {
			places = append(places, at)
		}
	}
	slices.Sort(places)
	return places
}

func (r thinnedRun) pick(values []float64) []float64 {
	if values == nil {
		return nil
	}
	return recipe.Pick(values, r.rows)
}

func errorsAlong(runs []model.Run) (rmse, r2 model.Score) {
	var measured []float64
	squares := 0.0
	for _, r := range runs {
		for i, y := range r.Measured {
			if !math.IsNaN(y) {
				measured, squares = append(measured, y), squares+(y-r.Fitted[i])*(y-r.Fitted[i])
			}
		}
	}
	variance := squares / float64(len(measured))
	if measured == nil {
		return model.Score(variance), model.Score(variance)
	}
	return model.Score(math.Sqrt(variance)), model.Score(1 - variance/stat.PopVariance(measured, nil))
}

// addOutcome gives the trajectories the starts and the noise that were fitted with the constants.
func (r *rates) addOutcome(p *Problem, m *model.Model, all []model.Trajectory) {
	for k, state := range p.fitted.States {
		t := &all[k]
		t.IsFitted, t.IsHidden, t.RateOf = true, r.series.States[k].Measured == nil, p.equations[k].rateOf
		for i, own := range p.fitted.Runs {
			start := model.Start{Time: r.series.Times[own.First], Value: state.Starts[i]}
			start.StdErr, start.CovarianceRoot = model.Score(state.StartErrors[i]), state.StartRoots[i]
			if levels := p.rows.Recipe.Levels[p.spec.Group]; len(levels) > 0 { // Groups that only separate runs have none.
				start.Group = levels[own.Group]
			}
			t.Starts = append(t.Starts, start)
		}
		if !t.IsHidden {
			t.Noise = r.noiseOf(p, m, k)
		}
	}
}

// noiseOf describes the errors of state k's measurements, and warns of any strays.
func (r *rates) noiseOf(p *Problem, m *model.Model, k int) *model.Noise {
	const mostLines = 100
	state, measured := p.fitted.States[k], r.series.States[k].Measured
	n := &model.Noise{IsInferred: true, IsRounding: state.IsRounding, IsExact: p.fitted.IsExact, Strays: []int{}}
	n.Scatter = &model.Scatter{Deviation: state.Deviation, Power: state.Power, Floor: state.Floor, Drift: state.Drift}
	n.Freedom, n.StrayCount = state.Freedom, len(state.Strays)
	for _, row := range state.Strays[:min(n.StrayCount, mostLines)] {
		n.Strays = append(n.Strays, r.lines[row])
	}
	slices.Sort(n.Strays)
	smallest := math.Inf(1)
	for _, y := range measured {
		if math.Abs(y) < smallest {
			smallest = math.Abs(y)
		}
	}
	if n.Summary = describeErrors(m, n, smallest); state.IsDisturbed {
		n.Summary += ", and the state also drifts from its equation"
	}
	if n.StrayCount > 0 {
		n.Summary += "; " + describeStrays(n)
		m.Warnings = append(m.Warnings, warningf("stray_rows",
			"for %.60q, %s; check the data there, or to fit every row, pass --loss squared",
			p.equations[k].target, describeStrays(n))...)
	}
	n.Summary += "."
	return n
}
