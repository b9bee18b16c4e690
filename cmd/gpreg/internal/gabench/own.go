package gabench

import (
	"cmp"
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

// ownForms has Rastrigin in each form, by each method.
func ownForms() (searches []search) {
	usual := rastrigin("own", 16_384)
	forms := []struct {
		name    string
		problem builder
	}{
		{"built-in", usual.problem},
		{"expression", func(context.Context) (*problems.Instance, error) {
			return problems.Define(problems.Definition{
				Variables:  []problems.Variable{{Name: "x", Length: rastriginSize, Low: -5.12, High: 5.12}},
				Objectives: []problems.Objective{{Expression: rastriginExpression}},
			})
		}},
		{"c", func(ctx context.Context) (*problems.Instance, error) {
			return problems.Compile(ctx, problems.CFile{Name: "rastrigin.c", Text: rastriginInC, Size: rastriginSize})
		}},
	}
	differential := ga.Options{Strategy: "de", Engine: "generational", Population: usual.settings.Population, Target: belowAll}
	for _, settings := range []ga.Options{usual.settings, differential} {
		for _, form := range forms {
			name := usual.name + "/" + form.name + "/" + cmp.Or(settings.Strategy, "ga")
			searches = append(searches, search{name: name, problem: form.problem, settings: settings})
		}
	}
	return searches
}
