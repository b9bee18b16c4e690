package guided

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpreg/gpreg/gp/internal/criterion"
	"github.com/gpreg/gpreg/gp/internal/loss"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/internal/repeats"
	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/internal/vec"
)

// The criterion's prices suit a law under noise. Where many faint effects add up instead, they refuse terms that would
// help to predict. Repeated cross-validation tells the two apart, as in the pruning of CART and MARS: a walk on the
// training rows of a fold chooses one form at the full price and one with a rebate, and the other rows compare them.

const (
	rebate = 0.7 // It leaves about the price of Akaike's criterion.

	foldsPerRound, leastFolds  = 5, 5
	tasksPerFold, foldChildren = 8, 1200
	leastFoldedSettings        = 200
	leastFoldedShare           = 0.1 // of the variance; with less noise, the refused terms would add next to nothing

	// One term that the full price rightly refused may still gain on every fold, since they all share its rows.
	// The rebate must gain more than such a term can.
	leastRebateNats = 7
)

// validation is what some folds say of the rebate. Checkpoints store its fields by name.
type validation struct {
	// Gains holds the nats by which the rebate predicted each setting better, summed over the folds that held it out.
	Gains []float64
	Folds int
	// Upsets counts the folds in which the form with the rebate also beat the archive's best. If few do, the walks
	// are only approaching a law that the archive already has.
	Upsets int
}

// add leaves the old gains as they are, since frozen searches share them.
func (v *validation) add(other validation) {
	if other.Folds == 0 {
		return
	}
	gains := slices.Clone(other.Gains)
	if len(v.Gains) == len(gains) {
		floats.Add(gains, v.Gains)
	}
	*v = validation{gains, v.Folds + other.Folds, v.Upsets + other.Upsets}
}

// favoursRebate asks for a gain of at least its standard error, which is that of a paired test over the settings.
func (v *validation) favoursRebate() bool {
	gain, rounds := floats.Sum(v.Gains), float64(v.Folds)/foldsPerRound
	return v.Folds >= leastFolds && 2*v.Upsets > v.Folds && gain > max(floats.Norm(v.Gains, 2), leastRebateNats*rounds)
}

// Rebate returns the share of the criterion's prices that the final choice should waive.
func (s *Search) Rebate() float64 {
	if s.validation.favoursRebate() && s.mayFold() {
		return rebate
	}
	return 0
}

// mayFold is true of a very noisy table whose best form is short. The archive must see all its rows, and a fold must
// learn nothing of those held out, as it would from errors that drift or from the screening of a wide table.
func (s *Search) mayFold() bool {
	p := s.problem
	isSuited := p.DistinctRows >= leastFoldedSettings && max(p.Rows(), p.DistinctRows) <= archiveRows &&
		p.VaryingFeatures() > 1 && !s.isWide() && p.Objective.IsQuadratic() && p.Noise.Drift == 0
	if !isSuited || !s.mayWalk() || p.Share(s.archive.bestLoss()) < leastFoldedShare {
		return false
	}
	best, _ := s.shortest()
	return best != nil && best.Size <= criterion.LawSize
}

func (s *Search) triesFold(t *task) bool {
	return s.status.Generations >= scoutsFirst && s.serial(t)%tasksPerFold == 0 && s.mayFold()
}

// validateFold does one fold. Its forms then join the archive, to which they bring variety as bagging does.
func (s *Search) validateFold(ctx context.Context, w *worker, t *task) error {
	settings, count := s.settings()
	if count < leastFoldedSettings {
		return nil
	}
	turn := s.serial(t)/tasksPerFold - scoutsFirst*s.islands/tasksPerFold
	round := run.NewStream(s.rowSeed, -2, turn/foldsPerRound)
	key := round.Uint64()
	isHeldOut := func(row int) bool { return int(run.Mix(key+uint64(settings[row]))%foldsPerRound) == turn%foldsPerRound }
	var training []int
	for row, pick := range s.archivePicks[0] {
		if !isHeldOut(row) {
			training = append(training, pick)
		}
	}
	strict, lenient, err := s.walkOnRows(ctx, w, training)
	if err != nil || strict == nil || lenient == nil {
		return err
	}

	w.moveTo(&w.view.archival, t.found)
	best, _ := s.shortest()
	strictErrors, lenientErrors, bestErrors := w.errorsOf(strict), w.errorsOf(lenient), w.errorsOf(best)
	w.validation = validation{Gains: make([]float64, count), Folds: 1}
	nats := float64(s.problem.DistinctRows) / 2 / floats.Sum(strictErrors)
	for row, setting := range settings {
		if isHeldOut(row) {
			w.validation.Gains[setting] += nats * (strictErrors[row] - lenientErrors[row])
			lenientErrors[row], bestErrors[row] = 0, 0
		}
	}
	length := func(m *member, errors []float64) float64 {
		share := floats.Sum(errors) * float64(len(settings)) / float64(len(training))
		return s.problem.Rebated(rebate).Length(s.problem.Measure(w.Unpack(m.Form)), share, len(training))
	}
	if length(lenient, lenientErrors) < length(best, bestErrors) {
		w.validation.Upsets++
	}

	for _, m := range w.scouts.Members {
		if w.scouts.isStep(&m) {
			w.offer(w.Unpack(m.Form))
		}
	}
	return w.fitQueue(ctx)
}

// settings numbers the archive's rows so that repeats agree, and counts the numbers.
func (s *Search) settings() (settings []int32, count int) {
	settings, counts := repeats.Settings(s.archival.rows.Variables, s.archival.len())
	if settings != nil {
		return settings, len(counts)
	}
	for row := range s.archival.len() {
		settings = append(settings, int32(row))
	}
	return settings, len(settings)
}

// walkOnRows walks from a constant on some rows, and returns the best forms of the walk at the full price and with the
// rebate. It takes nothing from the archive, which has seen the other rows.
func (s *Search) walkOnRows(ctx context.Context, w *worker, rows []int) (strict, lenient *member, err error) {
	w.rows.fill(s.problem, &w.view.columns, [][]int{rows})
	if err := s.startScout(w, s.problem.MaxSize); err != nil {
		return nil, nil, err
	}
	defer w.rows.device.Release()
	fold, wins := *s, w.archiveWins
	fold.problem, fold.archival, fold.bestVariables = s.problem.Rebated(rebate), w.rows, nil
	w.problem, w.rows.isArchival = fold.problem, true // The forms must pass the same checks as those of the archive.
	err = fold.walk(ctx, w, &task{found: &w.scouts}, form.SumOf(w.Free(1)), foldChildren)
	w.problem, w.rows.isArchival, w.archiveWins = s.problem, false, wins

	lenient, _ = fold.shortestIn(&w.scouts)
	fold.problem = s.problem
	strict, _ = fold.shortestIn(&w.scouts)
	return strict, lenient, err
}

// errorsOf returns each row's part of a member's loss. Values are kept within the range of the target, so that one
// wild prediction does not decide a comparison.
func (is *island) errorsOf(m *member) []float64 {
	rows := is.sample.rows
	values, errors := make([]float32, (rows.Len()+vec.Block-1)/vec.Block*vec.Block), make([]float64, rows.Len())
	is.programs.Reset()
	is.compiler.AppendSum(&is.programs, is.Unpack(m.Form))
	is.table.Values(&is.programs, len(values), values)
	low, high := slices.Min(rows.Target), slices.Max(rows.Target)
	for i, y := range rows.Target {
		miss := min(max(float64(values[i]), low), high) - y
		if math.IsNaN(miss) {
			miss = max(y-low, high-y)
		}
		errors[i] = loss.WeightAt(rows.Weights, i) * miss * miss / is.sample.squares
	}
	return errors
}
