package gp

import (
	"context"
	"math/rand/v2"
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
	var groups [][]int // The resampling is stratified, so each group keeps its number of rows.
	if data.Groups != nil {
		groups = grouped.Split(data.Groups)
	}
	found, err := bootstrap(ctx, options, resamples, onDone, 1, func(each Options, stream *run.Stream) ([]Data, Options) {
		rows := make([]int, len(data.Target))
		for i := range rows {
			rows[i] = int(stream.Uint64() % uint64(len(rows)))
			if groups != nil {
				own := groups[data.Groups[i]]
				rows[i] = own[rows[i]%len(own)]
			}
		}
		return []Data{data.pick(rows)}, each
	})
	return found[0], err
}

// BootstrapSystem is Bootstrap for options that have a Series, whose measurements it resamples. It returns the forms of
// each state's rate.
func BootstrapSystem(
	ctx context.Context, tables []Data, options Options, resamples int, onDone func(count int),
) ([][]Recurrence, error) {
	return bootstrap(ctx, options, resamples, onDone, len(tables), func(each Options, stream *run.Stream) ([]Data, Options) {
		each.Series = each.Series.Resampled(rand.New(stream))
		return tables, each
	})
}

func bootstrap(ctx context.Context, options Options, resamples int, onDone func(count int), targets int,
	resample func(Options, *run.Stream) ([]Data, Options)) ([][]Recurrence, error) {
	found, deadline := make([][]Recurrence, targets), time.Now().Add(options.Limits.Time)
	options.Journal, options.OnInterim, options.OnProgress = Journal{}, nil, nil
	var least time.Duration // A few fits that have time for a generation say more than many that do not.
	for done := range resamples {
		if options.Start = time.Now(); ctx.Err() != nil || options.Limits.Time > 0 && !options.Start.Before(deadline) {
			break
		}
		stream := run.NewStream(options.Seed, -2, done)
		tables, each := resample(options, &stream)
		if each.Seed = stream.Uint64(); options.Limits.Time > 0 {
			left := deadline.Sub(each.Start)
			each.Limits.Time = min(max(left/time.Duration(resamples-done), least, 1), left)
		}
		results, err := FitAll(ctx, tables, each)
		if err != nil {
			return found, err
		} else if results[0].Stopped == run.Interrupt {
			break
		}
		for i, result := range results {
			if result.Generations == 0 && result.Stopped != run.Solved {
				least = 2 * max(each.Limits.Time, time.Since(each.Start))
				break
			}
			example := result.Best.fitted().InGroup(len(tables[i].Features), 0)
			if result.System != nil {
				rate := result.System.Rates[i]
				example = Formula{Tree: rate.Written, PerGroup: rate.PerGroup}.fitted().InGroup(each.Series.Usable, 0)
			}
			found[i] = withOneMore(found[i], example)
		}
		if onDone != nil {
			onDone(done + 1)
		}
	}
	for _, forms := range found {
		slices.SortStableFunc(forms, func(a, b Recurrence) int { return b.Count - a.Count })
	}
	return found, nil
}

func withOneMore(forms []Recurrence, example tree.Tree) []Recurrence {
	at := slices.IndexFunc(forms, func(r Recurrence) bool { return SameForm(r.Example, example) })
	if at < 0 {
		at, forms = len(forms), append(forms, Recurrence{Example: example})
	}
	forms[at].Count++
	return forms
}

// SameForm reports whether two formulas differ only in their coefficients, their other
// constants but for whole and half exponents, and the order of their terms and factors.
func SameForm(a, b tree.Tree) bool { return form.SameSkeleton(a, b) }
