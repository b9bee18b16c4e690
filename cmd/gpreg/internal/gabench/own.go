package gabench

import (
	"context"

	"github.com/gpreg/gpreg/ga"
	"github.com/gpreg/gpreg/ga/problems"
)

const (
	rastriginExpression = "sum(x^2 - 10*cos(2*pi*x) + 10)"
	rastriginInC        = `REALS(100, -5.12, 5.12);
real fitness(const gene *x) {
    real sum = 0;
    for (int i = 0; i < SIZE; i++) sum += x[i] * x[i] - 10 * cos(2 * M_PI * x[i]) + 10;
    return sum;
}
`
)

// variants returns the searches of a workload. Only "own" has several: its problem in each form, by each method.
func (w Workload) variants() (variants []Workload) {
	if w.Name != "own" {
		return []Workload{w}
	}
	forms := []struct {
		name  string
		build func(context.Context) (*problems.Instance, error)
	}{
		{"built-in", nil},
		{"expression", func(context.Context) (*problems.Instance, error) {
			return problems.Define(problems.Definition{
				Variables:  []problems.Variable{{Name: "x", Length: w.size, Low: -5.12, High: 5.12}},
				Objectives: []problems.Objective{{Expression: rastriginExpression}},
			})
		}},
		{"c", func(ctx context.Context) (*problems.Instance, error) {
			return problems.Compile(ctx, problems.CFile{Name: "rastrigin.c", Text: rastriginInC, Size: w.size})
		}},
	}
	for _, method := range []string{"ga", "de"} {
		for _, form := range forms {
			variant := w
			if variant.Name, variant.build = w.Name+"/"+form.name+"/"+method, form.build; method == "de" {
				variant.settings = ga.Options{Strategy: method, Target: w.settings.Target}
			}
			variants = append(variants, variant)
		}
	}
	return variants
}
