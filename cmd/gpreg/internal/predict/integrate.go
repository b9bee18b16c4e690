package predict

import (
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/gpreg/gpreg/cmd/gpreg/internal/display"
	"github.com/gpreg/gpreg/datasets"
	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/internal/dynamics"
	"github.com/gpreg/gpreg/internal/recipe"
	"github.com/gpreg/gpreg/internal/spell"
)

// stateBounds are a pair of columns for each state.
type stateBounds struct {
	of     model.StateBounds
	prefix string // of their names
}

func (p *Predictor) addStateBounds() (err error) {
	if p.Interval == nil && p.Band == nil {
		return nil
	}
	if p.moved, err = p.saved.MovedSystems(p.formula); err != nil {
		return err
	}
	if p.Interval != nil {
		of, err := p.saved.NewStateInterval(*p.Interval)
		if err != nil {
			return fmt.Errorf("--interval: %w", err)
		}
		p.stateBounds = append(p.stateBounds, stateBounds{of, ""})
	}
	if p.Band != nil {
		p.stateBounds = append(p.stateBounds, stateBounds{p.saved.NewStateBand(*p.Band), "band_"})
	}
	return nil
}

// integrate writes any group, the time, the states and their bounds for each row. Only the first row of a trajectory
// needs the states.
func (p *Predictor) integrate(ctx context.Context, out io.Writer, reader *datasets.Reader) (Remarks, error) {
	s, warnings, err := newSystem(p.saved, p.formula, p.moved)
	if err != nil {
		return Remarks{}, err
	}
	if err := s.read(ctx, reader); err != nil {
		return Remarks{}, err
	}
	labels, doubtful := s.untangle()
	if doubtful >= 0 {
		return Remarks{}, fmt.Errorf("%s: line %d: the time is that of the row before; keep one row for each time",
			reader.Name(), s.lines[doubtful])
	}
	trajectories, _ := dynamics.Split(s.Times, labels)
	isWhole := func(rows []int) bool {
		return !slices.ContainsFunc(s.States, func(column int) bool { return math.IsNaN(s.Columns[column][rows[0]]) })
	}
	trajectories = dynamics.Rejoin(s.Times, labels, trajectories, isWhole)
	remarks := Remarks{Warnings: append(recipe.ReaderWarnings(reader), warnings...)}
	remarks.Notes = s.joinInputs(trajectories)
	cells, lost := append(display.Grid{p.statesHeader(s)}, make(display.Grid, len(s.lines))...), 0
	startsAsFitted := false
	for _, rows := range trajectories {
		startsAsFitted = startsAsFitted || !isWhole(rows)
		fitted, err := s.completeStart(rows[0])
		if err != nil {
			return Remarks{}, fmt.Errorf("%s: %w", reader.Name(), err)
		}
		paths, stdErrs := s.Integrate(ctx, rows), [][]float64(nil)
		if p.stateBounds != nil {
			stdErrs = s.stdErrs(ctx, rows, fitted)
		}
		for i, row := range rows {
			if cells[1+row] = p.statesRecord(s, row, i, paths, stdErrs); math.IsNaN(paths[0][i]) {
				lost++
			}
		}
	}
	if err := ctx.Err(); err != nil {
		return Remarks{}, err
	}
	if startsAsFitted {
		remarks.Notes = append(remarks.Notes,
			"Where the file lacks a hidden state, the trajectory has the start that was fitted.")
	}
	if lost > 0 {
		remarks.Missing = "The states have no value in " + spell.Plural(lost, "row") +
			", after an input was missing, the group was new to the model, or the system blew up or stuck at a jump."
	}
	return remarks, display.Result{Records: cells}.Write(out, "csv", !p.NoHeader, false)
}

func (p *Predictor) statesHeader(s *system) (names []string) {
	if s.groups != nil {
		names = []string{p.saved.Group}
	}
	names = append(names, p.saved.Time)
	for _, part := range p.saved.Parts() {
		names = append(names, part.Target)
	}
	for _, part := range p.saved.Parts() {
		for _, b := range p.stateBounds {
			names = append(names, boundNames(part.Target, len(s.States), b.prefix)...)
		}
	}
	for i, name := range names {
		names[i] = spell.Inert(name)
	}
	return names
}

// statesRecord spells a row of the file, which is the i-th of its trajectory.
func (p *Predictor) statesRecord(s *system, row, i int, paths, stdErrs [][]float64) (record []string) {
	if s.groups != nil {
		record = []string{spell.Inert(s.labels[s.groups[row]])}
	}
	record = append(record, s.spellTime(s.Times[row]))
	for _, path := range paths {
		record = append(record, spell.Number(path[i]).String())
	}
	for k, path := range paths {
		for _, b := range p.stateBounds {
			lower, upper := b.of(k, path[i], stdErrs[k][i])
			record = append(record, spell.Number(lower).String(), spell.Number(upper).String())
		}
	}
	return record
}

// spellTime turns days back into a date, if the times were dates.
func (s *system) spellTime(at float64) string {
	const millisecondsPerDay = 86_400_000
	origin, isDate := datasets.ParseDate(s.origin)
	if !isDate {
		return spell.Number(at).String()
	}
	date := time.UnixMilli(int64(math.Round((origin + at) * millisecondsPerDay))).UTC()
	return strings.TrimSuffix(date.Format("2006-01-02 15:04:05.999"), " 00:00:00")
}
