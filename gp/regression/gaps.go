package regression

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gpreg/gpreg/gp"
	"github.com/gpreg/gpreg/internal/recipe"
	"github.com/gpreg/gpreg/internal/spell"
)

// This file drops the rows with missing values. A search gets the rows that have every variable, and its result is
// then refitted to all the rows that have the variables that it uses.

func everyVariable(_, _ int) bool { return true }

// chooseRows leaves each equation the rows that have its target and the variables that it uses.
func (p *Problem) chooseRows(uses func(equation, variable int) bool) error {
	if p.withGaps.rows == nil {
		p.withGaps = p.split
	}
	p.equations, p.uses = slices.Clone(p.equations), uses
	splits := p.completeRows()
	for _, s := range splits {
		if err := s.rows.CheckRows(); err != nil {
			return err
		}
	}
	for _, k := range p.kinds {
		if err := k.restrict(p, splits); err != nil {
			return err
		}
	}
	for _, s := range splits {
		s.reportCounts(p.options.Test)
	}
	if first := splits[0]; p.hasOwnRows {
		p.rows = new(*p.withGaps.rows)
		p.rows.Recipe, p.rows.Notes = first.rows.Recipe, first.rows.Notes
	} else {
		p.split = *first
	}
	for i := range p.equations {
		part := p.part(i)
		suitsLoss := func(rows *recipe.Data, fileName string) error {
			return locate(part.table(rows).Validate(), rows, fileName)
		}
		if err := p.checkSplit(&part.split, suitsLoss); err != nil {
			return err
		}
	}
	return nil
}

// completeRows returns one split for all the equations, or gives each its own and returns those.
func (p *Problem) completeRows() (splits []*split) {
	if p.hasOwnRows {
		for i, e := range p.equations {
			p.equations[i].own = p.withGaps.having(e.target, func(variable int) bool { return p.uses(i, variable) })
			splits = append(splits, p.equations[i].own)
		}
		return splits
	}
	return []*split{p.withGaps.having(p.withGaps.rows.TargetName, func(variable int) bool {
		for i := range p.equations {
			if p.uses(i, variable) {
				return true
			}
		}
		return false
	})}
}

// having returns the rows that have a target, which becomes their first, and the variables that are used.
func (s split) having(target string, isUsed func(variable int) bool) *split {
	having := func(all *recipe.Data) *recipe.Data {
		if all == nil {
			return nil
		}
		rows := all.Having([]string{target}, isUsed)
		rows.Target, rows.TargetName = rows.Column(target), target
		return rows
	}
	return &split{having(s.rows), having(s.held)}
}

// reportCounts says how many rows were dropped, and how many are held out. test is nil unless those have their own file.
func (s *split) reportCounts(test *Source) {
	rows := s.rows
	if test == nil || s.held == nil {
		rows.Warnings = slices.Concat(rows.Warnings, rows.Dropped(s.held))
	} else {
		rows.Warnings = slices.Concat(rows.Warnings, rows.Dropped(nil), aboutTest(test, s.held.Dropped(nil)))
	}
	if s.held != nil {
		held := spell.Plural(len(s.held.Target), "other row")
		rows.Notes = append(slices.Clip(rows.Notes), "Testing on "+held+", kept out of the search and the choice of the best.")
	}
}

// warnf adds a warning about all the equations, which stays when they get other rows.
func (p *Problem) warnf(code, format string, arguments ...any) {
	p.withGaps.rows.Warnings = append(p.withGaps.rows.Warnings, warningf(code, format, arguments...)...)
	_ = p.chooseRows(p.uses) // It has succeeded before.
}

// extensionTime is how long a search that has run out of time may polish its fronts on more rows.
const extensionTime = 120 * time.Millisecond

// timeToFinish estimates how long the results take to be assessed, and to be extended if there are gaps.
func (p *Problem) timeToFinish(threads int) (total time.Duration) {
	const assessing, extending, mostRows = 700 * time.Nanosecond, 2500 * time.Nanosecond, 1 << 17 // The times are for a row.
	all := len(p.withGaps.rows.Target)
	rows := time.Duration(min(all, mostRows))
	for i := range p.equations {
		total += assessing * rows / time.Duration(min(threads, len(p.equations)))
		if len(p.part(i).rows.Target) < all {
			total += extending*rows + extensionTime/time.Duration(len(p.equations))
		}
	}
	return total
}

// extend brings the results of a search to every row that has the variables of the best formulas.
// On those rows a formula with fewer variables may win, which then has more rows again.
func (p *Problem) extend(ctx context.Context, results []*gp.Result) (*Problem, []*gp.Result) {
	for final := p; ; {
		wider, extended, hasGrown := new(*final), slices.Clone(results), false
		err := wider.chooseRows(func(i, variable int) bool { return results[i].Best.Tree.Uses(variable) > 0 })
		for i := 0; i < len(results) && err == nil; i++ {
			if part := wider.part(i); len(part.rows.Target) != len(final.part(i).rows.Target) {
				extended[i], err = gp.Extend(ctx, part.table(part.rows), results[i], extensionTime/time.Duration(len(results)))
				hasGrown = true
			}
		}
		if err != nil {
			final.warnf("rows_unused", "the result rests only on rows without gaps, since the others cannot be fitted: %v", err)
			return final, results
		}
		if !hasGrown {
			wider.noteExtension(p)
			return wider, results
		}
		final, results = wider, extended
	}
}

// noteExtension says how many rows the search had, if the result has more.
func (p *Problem) noteExtension(searched *Problem) {
	const mostListed = 6
	for i, e := range p.equations {
		rows, before := p.part(i).rows, len(searched.part(i).rows.Target)
		if len(rows.Target) == before || i > 0 && !p.hasOwnRows {
			continue
		}
		var columns []string
		for j, v := range rows.Variables {
			if rows.HasGaps(j) {
				columns = append(columns, strconv.Quote(v.Column))
			}
		}
		if columns = slices.Compact(columns); len(columns) > mostListed {
			columns = append(columns[:mostListed-1], "or "+spell.Plural(len(columns)-mostListed+1, "other column"))
		}
		subject := "The result"
		if p.hasOwnRows {
			subject += fmt.Sprintf(" for %.60q", e.target)
		}
		p.notef("%s is fitted to %s, of which the search had %d, since it does not use %s.",
			subject, spell.Plural(len(rows.Target), "row"), before, strings.Join(columns, ", "))
	}
}
