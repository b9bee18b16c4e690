package main

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/gp"
	"github.com/gpreg/gpreg/internal/recipe"
)

// This file chooses the rows of a table with gaps. A search has those with every variable, and its result has all
// those with the variables that it uses.

// hasOwnRows is true of several targets. Classes and rates are used together, and so share their rows.
func (t *training) hasOwnRows() bool { return len(t.targets()) > 1 && t.aim.Time == "" }

// of returns the training as equation i sees it.
func (t *training) of(i int) *training {
	own := t.equations[i].own
	if own == nil {
		return t
	}
	seen := *t
	if seen.Data, seen.held = own.Data, own.held; t.equations[i].class != "" {
		seen.aim.Classes, seen.aim.Loss = []string{"0", "1"}, logistic
	}
	return &seen
}

// narrow leaves each equation the rows that have its target, and the variables that it uses.
func (t *training) narrow(uses func(equation, variable int) bool) error {
	if t.source == nil {
		t.source = new(*t)
	}
	source := t.source
	t.equations, t.uses = slices.Clone(t.equations), uses
	var views []*training
	if t.hasOwnRows() {
		for i, e := range t.equations {
			t.equations[i].own = source.having(e.target, func(variable int) bool { return uses(i, variable) })
			views = append(views, t.equations[i].own)
		}
	} else {
		views = append(views, source.having(source.TargetName, func(variable int) bool {
			for i := range t.equations {
				if uses(i, variable) {
					return true
				}
			}
			return false
		}))
	}
	for _, view := range views {
		if err := view.CheckRows(); err != nil {
			return err
		}
	}
	t.keepGroups(views)
	for _, view := range views {
		view.remarkOnRows()
	}
	if t.hasOwnRows() {
		t.Data = new(*source.Data)
		t.Recipe, t.Notes = views[0].Recipe, views[0].Notes
	} else {
		t.Data, t.held = views[0].Data, views[0].held
	}
	for i := range t.equations {
		if err := t.of(i).checkRows(i); err != nil {
			return err
		}
	}
	return nil
}

// having returns a view, which is only the rows, held out or not, with that target as their first.
func (t *training) having(target string, isUsed func(variable int) bool) *training {
	having := func(all *recipe.Data) *recipe.Data {
		if all == nil {
			return nil
		}
		rows := all.Having([]string{target}, isUsed)
		rows.Target, rows.TargetName = rows.Column(target), target
		return rows
	}
	return &training{Data: having(t.Data), held: having(t.held), testFile: t.testFile}
}

// keepGroups leaves a search only the groups that have rows in every view, since the others could have no constants.
func (t *training) keepGroups(views []*training) {
	if t.indicators = t.source.indicators; t.indicators == nil || !t.isSearch {
		return
	}
	var groups []string
	for place, group := range t.source.Recipe.Levels[t.aim.Group] {
		if !slices.ContainsFunc(views, func(view *training) bool { return !slices.Contains(view.Others[t.aim.Group], float64(place)) }) {
			groups = append(groups, group)
		}
	}
	t.indicators = slices.DeleteFunc(slices.Clone(t.indicators), func(v model.Variable) bool { return !slices.Contains(groups, v.Level) })
	for _, view := range views {
		if view.Data = view.WithLevels(t.aim.Group, groups); view.held != nil {
			view.held = view.held.WithLevels(t.aim.Group, groups)
		}
	}
}

// remarkOnRows says how many were left out, and how many are held out.
func (t *training) remarkOnRows() {
	if t.testFile == "" {
		t.Warnings = slices.Concat(t.Warnings, t.Dropped(t.held))
	} else {
		t.Warnings = slices.Concat(t.Warnings, t.Dropped(nil), t.aboutTest(t.held.Dropped(nil)))
	}
	if t.held != nil {
		t.Notes = append(slices.Clip(t.Notes),
			fmt.Sprintf("Testing on %s, kept out of the search and the choice of the best.", plural(len(t.held.Target), "other row")))
	}
}

// checkRows finds a row that the loss of equation i cannot take, held out or not.
func (t *training) checkRows(i int) error {
	check := func(rows *recipe.Data, fileName string) error {
		if err := t.checkClasses(rows, fileName); err != nil {
			return err
		}
		return (&training{Data: rows, path: fileName}).locate(t.table(rows, i).Validate())
	}
	if err := check(t.Data, t.fileName()); err != nil || t.held == nil || len(t.held.Target) == 0 {
		return err
	} else if t.testFile == "" {
		return check(t.held, t.fileName())
	} else if err := check(t.held, t.testFile); err != nil {
		return fmt.Errorf("--test: %w", err)
	}
	return nil
}

// featuresOf returns only the variables of some rows. One with gaps, which no formula for these rows uses, is made constant.
func featuresOf(rows *recipe.Data) gp.Data {
	data := gp.Data{Features: slices.Clone(rows.Features), Categories: slices.Clone(rows.Categories)}
	zeros := sync.OnceValue(func() []float64 { return make([]float64, len(rows.Target)) })
	for j := range data.Features {
		if rows.HasGaps(j) && rows.Table().Find(j) == nil {
			data.Features[j] = zeros()
		}
	}
	for i, c := range data.Categories {
		if rows.HasGaps(c.First) {
			data.Categories[i].Codes = zeros()
		}
	}
	return data
}

// extensionTime is how long a search that has run out of time may polish its fronts on more rows.
const extensionTime = 120 * time.Millisecond

// timeAfterSearch estimates how long the results take to be assessed, and to be extended if there are gaps.
func (t *training) timeAfterSearch(threads int) (total time.Duration) {
	const assessing, extending, mostRows = 700 * time.Nanosecond, 2500 * time.Nanosecond, 1 << 17 // for each row
	rows := time.Duration(min(len(t.source.Target), mostRows))
	for i := range t.equations {
		if total += assessing * rows / time.Duration(min(threads, len(t.equations))); len(t.of(i).Target) < len(t.source.Target) {
			total += extending*rows + extensionTime/time.Duration(len(t.equations))
		}
	}
	return total
}

// extend brings the results of a search to every row that has the variables of the best formulas.
// On those rows a formula with fewer variables may win, which then has more rows again.
func (t *training) extend(ctx context.Context, results []*gp.Result) (*training, []*gp.Result) {
	for final := t; ; {
		wider, extended, hasGrown := new(*final), slices.Clone(results), false
		err := wider.narrow(func(i, variable int) bool { return results[i].Best.Tree.Uses(variable) > 0 })
		for i := 0; i < len(results) && err == nil; i++ {
			if own := wider.of(i); len(own.Target) != len(final.of(i).Target) {
				extended[i], err = gp.Extend(ctx, own.table(own.Data, i), results[i], extensionTime/time.Duration(len(results)))
				hasGrown = true
			}
		}
		if err != nil {
			final.warn("rows_unused", fmt.Sprintf("the result rests only on rows without gaps, since the others cannot be fitted: %v", err))
			return final, results
		} else if !hasGrown {
			wider.noteExtension(t)
			return wider, results
		}
		final, results = wider, extended
	}
}

// warn adds a warning about all the equations, which stays when they get other rows.
func (t *training) warn(code, message string) {
	t.source.Warnings = append(t.source.Warnings, model.Warning{Code: code, Message: message})
	_ = t.narrow(t.uses) // It has succeeded before.
}

// noteExtension says which rows the search had, if the result has more.
func (t *training) noteExtension(searched *training) {
	for i, e := range t.equations {
		own, before := t.of(i), len(searched.of(i).Target)
		if len(own.Target) == before || i > 0 && !t.hasOwnRows() {
			continue
		}
		var columns []string
		for j, v := range t.Variables {
			if own.HasGaps(j) {
				columns = append(columns, strconv.Quote(v.Column))
			}
		}
		const mostListed = 6
		if columns = slices.Compact(columns); len(columns) > mostListed {
			columns = append(columns[:mostListed-1], "or "+plural(len(columns)-mostListed+1, "other column"))
		}
		subject := "The result"
		if t.hasOwnRows() {
			subject += fmt.Sprintf(" for %.60q", e.target)
		}
		t.Notes = append(slices.Clip(t.Notes), fmt.Sprintf("%s is fitted to %s, of which the search had %d, since it does not use %s.",
			subject, plural(len(own.Target), "row"), before, strings.Join(columns, ", ")))
	}
}
