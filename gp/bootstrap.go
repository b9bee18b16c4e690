package gp

import (
	"context"
	"slices"
	"time"

	"github.com/gpreg/gpreg/gp/internal/grouped"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/tree"
)

// Recurrence is a form, and on how many resamples a formula of that form was the best.
type Recurrence struct {
	Example tree.Tree
	Count   int
}

// Bootstrap fits resamples of data's rows, drawn with replacement, and returns the forms that it finds,
// the commonest first. Limits by count are for each fit, and the time limit is for them all.
// If ctx is cancelled or the time runs out, it returns the forms of the fits that were finished.
func Bootstrap(
	ctx context.Context, data Data, options Options, resamples int, onDone func(count int),
) ([]Recurrence, error) {
	if data.validate() == nil { // Otherwise the first fit says why.
		data = data.counted()
	}
	var found []Recurrence
	deadline, each := time.Now().Add(options.Limits.Time), options
	each.Journal, each.OnInterim, each.OnProgress = Journal{}, nil, nil
	var groups [][]int // The resampling is stratified, so each group keeps its number of rows.
	if data.Groups != nil {
		groups = grouped.Split(data.Groups)
	}
	var least time.Duration // A few fits that have time for a generation say more than many that do not.
	for done := range resamples {
		if each.Start = time.Now(); ctx.Err() != nil || options.Limits.Time > 0 && !each.Start.Before(deadline) {
			break
		}
		stream, rows := run.NewStream(options.Seed, -2, done), make([]int, len(data.Target))
		for i := range rows {
			rows[i] = int(stream.Uint64() % uint64(len(rows)))
			if groups != nil {
				own := groups[data.Groups[i]]
				rows[i] = own[rows[i]%len(own)]
			}
		}
		each.Seed = stream.Uint64()
		if options.Limits.Time > 0 {
			left := deadline.Sub(each.Start)
			each.Limits.Time = min(max(left/time.Duration(resamples-done), least, 1), left)
		}
		result, err := Fit(ctx, data.pick(rows), each)
		if err != nil {
			return nil, err
		}
		if result.Stopped == run.Interrupt {
			break
		}
		if result.Generations > 0 || result.Stopped == run.Solved {
			example := result.Best.fitted().InGroup(len(data.Features), 0)
			at := slices.IndexFunc(found, func(r Recurrence) bool { return SameForm(r.Example, example) })
			if at < 0 {
				at, found = len(found), append(found, Recurrence{Example: example})
			}
			found[at].Count++
		} else {
			least = 2 * max(each.Limits.Time, time.Since(each.Start))
		}
		if onDone != nil {
			onDone(done + 1)
		}
	}
	slices.SortStableFunc(found, func(a, b Recurrence) int { return b.Count - a.Count })
	return found, nil
}

// SameForm reports whether two formulas differ only in their coefficients, their other
// constants but for whole and half exponents, and the order of their terms and factors.
func SameForm(a, b tree.Tree) bool { return form.SameSkeleton(a, b) }
