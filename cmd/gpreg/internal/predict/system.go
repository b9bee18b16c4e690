package predict

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/gpreg/gpreg/datasets"
	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/internal/dynamics"
	"github.com/gpreg/gpreg/internal/recipe"
	"github.com/gpreg/gpreg/tree"
)

// system is a model of rates, with the rows that it is to be integrated along.
type system struct {
	dynamics.System
	saved     *model.Model
	moved     [][2][]tree.Tree // the rates a step each way along each axis of the covariance, if bounds are wanted
	variables []model.Variable // of the columns
	lines     []int
	origin    string // if the times are dates

	groups []int // nil if the file or the model has none
	labels []string
}

func newSystem(saved *model.Model, formula model.Formula, moved [][2][]tree.Tree) (*system, []model.Warning, error) {
	equations, err := saved.Equations(formula)
	if err != nil {
		return nil, nil, err
	}
	s, states := &system{saved: saved, variables: slices.Clone(saved.Variables)}, []string(nil)
	for i, part := range saved.Parts() {
		s.Rates, states = append(s.Rates, equations[i].Tree), append(states, part.Target)
	}
	u, all := recipe.Unfold(&saved.Reading, saved.Variables, states, s.place), []tree.Tree(nil)
	unfold := func(rates []tree.Tree) (unfolded []tree.Tree) {
		for _, rate := range rates {
			unfolded = append(unfolded, u.Apply(rate))
		}
		all = append(all, unfolded...)
		return unfolded
	}
	s.Rates = unfold(s.Rates)
	for _, pair := range moved {
		s.moved = append(s.moved, [2][]tree.Tree{unfold(pair[0]), unfold(pair[1])})
	}
	s.variables = recipe.DropUnused(s.variables, all...)
	for _, state := range states {
		s.States = append(s.States, s.place(model.Variable{Column: state}))
	}
	return s, u.Warnings(), nil
}

// place returns the index of a column of numbers or dates, which it adds if need be.
func (s *system) place(v model.Variable) int {
	at := recipe.IndexOfColumn(s.variables, v.Column)
	if at < 0 {
		at, s.variables = len(s.variables), append(s.variables, v)
	}
	return at
}

func (s *system) read(ctx context.Context, reader *datasets.Reader) error {
	saved := s.saved
	s.origin = recipe.OriginOf(&saved.Reading, saved.Time)
	timeAt, keep := s.place(model.Variable{Column: saved.Time, Origin: s.origin}), []int(nil)
	if column, err := reader.Find(saved.Group); saved.Group != "" && err == nil {
		keep = []int{column}
	}
	s.Columns = make([][]float64, len(s.variables))
	numbers, absent := map[string]int{}, absentStates(saved, reader)
	present := slices.DeleteFunc(slices.Clone(s.variables), func(v model.Variable) bool {
		return slices.Contains(absent, v.Column)
	})
	for batch, err := range recipe.Stream(ctx, &saved.Reading, reader, present, keep) {
		if err != nil {
			return err
		}
		for j, v := range s.variables {
			if at := slices.Index(present, v); at >= 0 {
				s.Columns[j] = append(s.Columns[j], batch.Values[at]...)
			} else {
				s.Columns[j] = append(s.Columns[j], slices.Repeat([]float64{math.NaN()}, batch.Rows)...)
			}
		}
		for row := range batch.Rows {
			s.lines = append(s.lines, batch.Line(row))
			for _, column := range batch.Kept {
				if math.IsNaN(column.Values[row]) {
					return fmt.Errorf("%s: line %d: %q is missing; give every row a group",
						reader.Name(), batch.Line(row), saved.Group)
				}
				label := column.Levels[int(column.Values[row])]
				if _, isKnown := numbers[label]; !isKnown {
					numbers[label], s.labels = len(s.labels), append(s.labels, label)
				}
				s.groups = append(s.groups, numbers[label])
			}
		}
	}
	s.Times = s.Columns[timeAt]
	if row := slices.IndexFunc(s.Times, math.IsNaN); row >= 0 {
		return fmt.Errorf("%s: line %d: %q is missing; give every row a time", reader.Name(), s.lines[row], saved.Time)
	}
	return nil
}

// untangle returns labels that keep trajectories apart, as a fit does. doubtful is a row that repeats a time and may or
// may not belong to another trajectory, or -1. Only measurements can show that, so most rows must have some.
func (s *system) untangle() (labels []int, doubtful int) {
	_, repeated := dynamics.Split(s.Times, s.groups)
	if repeated < 0 {
		return s.groups, -1
	}
	var states, inputs [][]float64
	for j, values := range s.Columns {
		if slices.Contains(s.States, j) {
			states = append(states, values)
		} else {
			inputs = append(inputs, values)
		}
	}
	measured := 0
	for row := range s.Times {
		if slices.ContainsFunc(states, func(values []float64) bool { return !math.IsNaN(values[row]) }) {
			measured++
		}
	}
	labels, mixed := dynamics.Untangle(s.Times, s.groups, states, inputs, nil)
	if mixed != nil || 2*measured <= len(s.Times) {
		return nil, repeated
	}
	return labels, -1
}

// joinInputs leads the inputs from row to row as a fit does, but only as far as each trajectory has them. It returns
// notes on what it has assumed.
func (s *system) joinInputs(trajectories [][]int) (notes []string) {
	trajectory := s.saved.Parts()[0].Trajectory
	isFitted, hasGaps := trajectory != nil && trajectory.IsFitted, false // A fit to estimated rates never joined its inputs.
	s.Slopes, s.IsHeld = make([][]float64, len(s.Columns)), make([]bool, len(s.Columns))
	for j, v := range s.variables {
		if slices.Contains(s.States, j) || v.Column == s.saved.Time {
			continue
		} else if v.Level != "" { // Its gaps may be words that the model has not seen, so they stay.
			s.IsHeld[j] = isFitted
			continue
		}
		values := s.Columns[j]
		var known, changes [][]int
		for _, rows := range trajectories {
			changes = append(changes, dynamics.Changes(s.Times, values, rows))
			for len(rows) > 0 && math.IsNaN(values[rows[len(rows)-1]]) {
				rows = rows[:len(rows)-1]
			}
			if len(rows) > 0 && !math.IsNaN(values[rows[0]]) {
				known = append(known, rows)
			}
		}
		if s.IsHeld[j] = isFitted && dynamics.IsSwitched(values, changes); s.IsHeld[j] {
			s.Columns[j] = dynamics.Held(values, known)
			notes = append(notes, fmt.Sprintf("%.60q is taken to jump on the row that shows a new value.", v.Column))
			continue
		}
		hasGaps = hasGaps || slices.ContainsFunc(recipe.Pick(values, slices.Concat(known...)), math.IsNaN)
		input := dynamics.NewInput(s.Times, values, known)
		if s.Columns[j] = input.Values; isFitted {
			s.Slopes[j] = input.Slopes
		}
	}
	if hasGaps {
		notes = append(notes, "Gaps in an input are filled along straight lines.")
	}
	return notes
}

// absentStates lists the hidden states for which a file has no column.
func absentStates(saved *model.Model, reader *datasets.Reader) (absent []string) {
	for _, part := range saved.Parts() {
		if part.IsHidden() && !recipe.Has(&saved.Reading, reader, part.Target) {
			absent = append(absent, part.Target)
		}
	}
	return absent
}

// completeStart returns nil if the first row of a trajectory has every state. If it lacks a hidden one, it gets the whole
// start of the fitted run that it belongs to, since the hidden states suit only the fitted values of the others.
func (s *system) completeStart(row int) (fitted []model.Start, err error) {
	states, group := make([]float64, len(s.States)), ""
	for k, part := range s.saved.Parts() {
		if states[k] = s.Columns[s.States[k]][row]; math.IsNaN(states[k]) && !part.IsHidden() {
			return nil, fmt.Errorf("line %d starts a trajectory, and %q is missing there; fill it in",
				s.lines[row], part.Target)
		}
	}
	if s.groups != nil {
		group = s.labels[s.groups[row]]
	}
	lacking := slices.IndexFunc(states, math.IsNaN)
	fitted = s.saved.NearestStart(s.Times[row], group, states)
	if lacking < 0 {
		// A copy of a fitted start is that start, and so has its errors.
		if slices.EqualFunc(fitted, states, func(start model.Start, x float64) bool { return start.Value == x }) {
			return fitted, nil
		}
		return nil, nil
	} else if fitted == nil {
		part := s.saved.Parts()[lacking]
		return nil, fmt.Errorf("line %d starts a trajectory that was not fitted, so it needs %s; "+
			"add the column %q with a value on that line", s.lines[row], describeHidden(part), part.Target)
	}
	for k, part := range s.saved.Parts() {
		if part.IsHidden() && !math.IsNaN(states[k]) {
			fitted[k] = model.Start{Value: states[k]}
		}
		s.Columns[s.States[k]][row] = fitted[k].Value
	}
	return fitted, nil
}

func describeHidden(part *model.Model) string {
	if of := part.Trajectory.RateOf; of != "" {
		return fmt.Sprintf("the rate of change of %q", of)
	}
	return "the state that was never measured"
}

// stdErrs returns the standard error of each state along a trajectory. Starts from the file count as exact.
func (s *system) stdErrs(ctx context.Context, rows []int, fitted []model.Start) [][]float64 {
	return model.StateErrors(s.Rates, s.moved, fitted, len(rows), func(rates []tree.Tree, starts []float64) [][]float64 {
		for k, start := range starts {
			s.Columns[s.States[k]][rows[0]] = start
		}
		moved := s.System
		moved.Rates = rates
		return moved.Integrate(ctx, rows)
	})
}
