package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/gpreg/gpreg/gp"
	"github.com/gpreg/gpreg/internal/recipe"
)

// training is the data of a fit, and the file that it came from.
type training struct {
	*recipe.Data
	path string
	held *recipe.Data // nil if no rows are held out
}

func (f *columnFlags) load(ctx context.Context, streams *streams, path string) (*training, error) {
	survey, err := f.survey(ctx, streams, path, false)
	if err != nil {
		return nil, err
	}
	data, err := survey.Training()
	return &training{Data: data, path: path}, err
}

func (t *training) numbers() gp.Data { return gp.Data{Features: t.Features, Target: t.Target} }

// notes say what was read, and what was assumed.
func (t *training) notes(verb string) []string {
	columns := map[string]bool{}
	for _, v := range t.Variables {
		columns[v.Column] = true
	}
	notes := []string{fmt.Sprintf("%s %q from %s and %s.", verb, t.TargetName, plural(len(columns), "column"), plural(len(t.Target), "row"))}
	const mostListed = 20
	for _, v := range t.Variables {
		if meaning := meaningOf(v); meaning != "" && len(notes) <= mostListed {
			notes = append(notes, fmt.Sprintf("  %s is %s", v.Name, meaning))
		} else if meaning != "" {
			notes = append(notes, "  The JSON result lists the other variables.")
			break
		}
	}
	return slices.Concat(notes, t.Notes)
}

// meaningOf is empty for a variable that is simply its column.
func meaningOf(v recipe.Variable) string {
	switch {
	case v.Level != "":
		return fmt.Sprintf("1 where %q is %q, and otherwise 0", v.Column, v.Level)
	case v.Origin != "":
		return fmt.Sprintf("the days from %s to %q", v.Origin, v.Column)
	case v.Name != v.Column:
		return fmt.Sprintf("the column %q", v.Column)
	}
	return ""
}
