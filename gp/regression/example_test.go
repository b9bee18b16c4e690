package regression_test

import (
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/gp"
	"github.com/gpreg/gpreg/gp/regression"
)

// lab has 48 rows. load is 2*x in the first lot and 3*x in the second, and level decays at half its own value.
func lab() regression.Source {
	text := "t,x,lot,grade,load,area,volume,level\n"
	for row := range 48 {
		t, x, lot := float64(row)/16, float64(1+row*7%12), row%2
		grade := map[bool]string{true: "high", false: "low"}[x > 6]
		text += fmt.Sprintf("%v,%v,%c,%s,%v,%v,%v,%v\n", t, x, 'a'+lot, grade, float64(2+lot)*x, x*x, x*x*x, math.Exp(-t/2))
	}
	return regression.NewSource("lab.csv", strings.NewReader(text))
}

// fit keeps the searches of these examples short.
func fit(options regression.Options) *model.Model {
	options.Search = gp.Options{Seed: 1, MaxSize: 5, Device: "cpu", Limits: gp.Limits{Generations: 1}}
	m, err := regression.Fit(context.Background(), lab(), options)
	if err != nil {
		panic(err)
	}
	return m
}

func ExampleFit_severalTargets() {
	m := fit(regression.Options{
		Columns:   regression.Columns{Targets: []string{"area", "volume"}, Features: []string{"x"}},
		Holdout:   0.25,
		Bootstrap: 2,
	})
	for _, part := range m.Parts() {
		fmt.Printf("%s = %s, with R2 %.3f on %d other rows, and on %d resamples\n",
			part.Target, part.Best.Text, part.Best.Test.R2, part.Best.Test.Rows, part.Bootstrap.Forms[0].Count)
	}
	// Output:
	// area = x^2, with R2 1.000 on 12 other rows, and on 2 resamples
	// volume = x^3, with R2 1.000 on 12 other rows, and on 2 resamples
}

func ExampleFit_classes() {
	m := fit(regression.Options{Columns: regression.Columns{Targets: []string{"grade"}, Features: []string{"x"}}})
	fmt.Println(m.Label(m.Target), "has an AUC of", *m.Best.AUC)
	// Output: log-odds(grade = low) has an AUC of 1
}

func ExampleFit_groups() {
	m := fit(regression.Options{
		Columns: regression.Columns{Targets: []string{"load"}, Features: []string{"x"}},
		Kinds:   map[string]string{"group": "lot"},
	})
	fmt.Println(m.Best.Text)
	for _, c := range m.Best.PerGroup {
		fmt.Printf("%s = %.3g in lot %s\n", c.Name, c.Value, c.Group)
	}
	// Output:
	// k1*x
	// k1 = 2 in lot a
	// k1 = 3 in lot b
}

func ExampleFit_rates() {
	m := fit(regression.Options{
		Columns: regression.Columns{Targets: []string{"level"}, Features: []string{"level"}},
		Kinds:   map[string]string{"ode": "t"},
	})
	fmt.Printf("%s = %s, whose trajectory has R2 %.3f\n", m.Label(m.Target), m.Best.Text, m.Trajectory.R2)
	// Output: dlevel/dt = -level/2, whose trajectory has R2 1.000
}

func ExamplePrepareFormula() {
	options := regression.EvalOptions{Refit: true}
	options.Targets = []string{"level"}
	evaluation, err := regression.PrepareFormula(context.Background(), "exp(-k*t)", lab(), options)
	if err != nil {
		panic(err)
	}
	m, err := evaluation.Run(context.Background())
	if err != nil {
		panic(err)
	}
	fmt.Printf("%s = %.3g\n", m.Best.Constants[0].Name, m.Best.Constants[0].Value)
	// Output: k = 0.5
}
