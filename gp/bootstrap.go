package gp

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/gpreg/gpreg/gp/internal/grouped"
	"github.com/gpreg/gpreg/gp/internal/problem"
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
// If ctx is cancelled or the time runs out, it returns those of the fits that were finished.
func Bootstrap(ctx context.Context, data Data, options Options, resamples int, onDone func(count int)) ([]Recurrence, error) {
	if data.validate() == nil { // Otherwise the first fit says why.
		data = data.counted()
	}
	var found []Recurrence
	deadline, each := time.Now().Add(options.Limits.Time), options
	each.Journal, each.OnInterim, each.OnProgress = Journal{}, nil, nil
	var groups [][]int // Each keeps its number of rows.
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
			if rows[i] = int(stream.Uint64() % uint64(len(rows))); groups != nil {
				own := groups[data.Groups[i]]
				rows[i] = own[rows[i]%len(own)]
			}
		}
		if each.Seed = stream.Uint64(); options.Limits.Time > 0 {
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
			example := problem.Fitted{Tree: result.Best.Tree, PerGroup: result.Best.PerGroup}.InGroup(len(data.Features), 0)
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
func SameForm(a, b tree.Tree) bool { return formOf(a) == formOf(b) }

// formOf is empty for a constant.
func formOf(t tree.Tree) string {
	switch first, second := t.Args(); t.Root().Op {
	case tree.Const:
		return ""
	case tree.Add, tree.Sub:
		terms := slices.Compact(slices.Sorted(slices.Values(appendTerms(nil, t))))
		if len(terms) == 1 {
			return terms[0]
		}
		return "(" + strings.Join(terms, "+") + ")"
	case tree.Var, tree.Mul, tree.Div, tree.Neg, tree.Pow, tree.Sqrt:
		factors := appendPowers(nil, t, 1)
		slices.Sort(factors)
		return strings.Join(factors, "*")
	default:
		inside := formOf(first)
		if second != nil {
			inside = strings.Join(slices.Sorted(slices.Values([]string{inside, formOf(second)})), ",")
		}
		if strings.Trim(inside, ",") == "" {
			return ""
		}
		return fmt.Sprintf("%v(%s)", t.Root().Op, inside)
	}
}

func appendTerms(terms []string, t tree.Tree) []string {
	if first, second := t.Args(); t.Root().Op == tree.Add || t.Root().Op == tree.Sub {
		return appendTerms(appendTerms(terms, first), second)
	}
	return append(terms, formOf(t))
}

// appendPowers spells the factors of t to a power, which is NaN if it was fitted.
func appendPowers(factors []string, t tree.Tree, power float64) []string {
	base := ""
	switch first, second := t.Args(); t.Root().Op {
	case tree.Mul:
		return appendPowers(appendPowers(factors, first, power), second, power)
	case tree.Div:
		return appendPowers(appendPowers(factors, first, power), second, -power)
	case tree.Neg:
		return appendPowers(factors, first, power)
	case tree.Sqrt:
		return appendPowers(factors, first, power/2)
	case tree.Pow:
		if exponent := formOf(second); exponent != "" {
			base = fmt.Sprintf("pow(%s,%s)", formOf(first), exponent)
		} else if value := second.Eval(nil); math.Mod(value, 0.5) == 0 {
			return appendPowers(factors, first, power*value)
		} else {
			return appendPowers(factors, first, math.NaN())
		}
	case tree.Var:
		base = fmt.Sprint("x", t.Root().Index)
	default:
		base = formOf(t)
	}
	switch {
	case base == "":
		return factors
	case power == 1:
		return append(factors, base)
	}
	return append(factors, fmt.Sprint(base, "^", power))
}
