package regression_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/gp/regression"
	"github.com/gpreg/gpreg/internal/need"
)

// sampled integrates some rates by the classic Runge-Kutta method. The table has the time, and the first states with noise.
func sampled(header string, rates func(x []float64) []float64, x []float64, rows int, step, noise float64) string {
	const parts = 50
	ahead := func(x, slope []float64, h float64) (y []float64) {
		for k := range x {
			y = append(y, x[k]+h*slope[k])
		}
		return y
	}
	random, h, text := rand.New(rand.NewPCG(3, 3)), step/parts, header
	for row := range rows {
		text += fmt.Sprint("\n", float64(row)*step)
		for _, value := range x[:strings.Count(header, ",")] {
			text += fmt.Sprint(",", value+noise*random.NormFloat64())
		}
		for range parts {
			a := rates(x)
			b := rates(ahead(x, a, h/2))
			c := rates(ahead(x, b, h/2))
			d := rates(ahead(x, c, h))
			x = ahead(ahead(ahead(ahead(x, a, h/6), b, h/3), c, h/3), d, h/6)
		}
	}
	return text
}

func refitSystem(ctx context.Context, equations, table string) (map[string]model.Constant, []model.Warning, error) {
	o := regression.EvalOptions{Refit: true, Options: regression.Options{Kinds: map[string]string{"ode": "t"}}}
	e, err := regression.PrepareFormula(context.Background(), equations, regression.NewSource("rows.csv", strings.NewReader(table)), o)
	if err != nil {
		return nil, nil, err
	}
	m, err := e.Run(ctx)
	if err != nil {
		return nil, nil, err
	}
	constants := map[string]model.Constant{}
	for _, part := range m.Parts() {
		for _, c := range part.Best.Constants {
			constants[c.Name] = c
		}
	}
	return constants, m.Warnings, nil
}

func TestKnownSystemsGetTheirTrueConstants(t *testing.T) {
	need.Time(t)
	epidemic := func(x []float64) []float64 { return []float64{3e-8*x[0]*x[1] - 0.1*x[0], -3e-8 * x[0] * x[1]} }
	lorenz := func(x []float64) []float64 {
		return []float64{10 * (x[1] - x[0]), x[0]*(28-x[2]) - x[1], x[0]*x[1] - 8.0/3*x[2]}
	}
	for _, c := range []struct {
		equations, table string
		want             map[string]float64
	}{
		{"S' = -b*S*I\nI' = b*S*I - g*I", sampled("t,I", epidemic, []float64{1e4, 1e7}, 25, 4, 2e4),
			map[string]float64{"b": 3e-8, "g": 0.1}},
		{"x' = s*(y - x); y' = x*(r - z) - y; z' = x*y - b*z", sampled("t,x,y,z", lorenz, []float64{-8, 7, 27}, 300, 0.08, 0.2),
			map[string]float64{"s": 10, "r": 28, "b": 8.0 / 3}},
	} {
		got, warnings, err := refitSystem(t.Context(), c.equations, c.table)
		if err != nil || len(warnings) > 0 {
			t.Fatalf("%s: %v, %v", c.equations, err, warnings)
		}
		for name, want := range c.want {
			if stdErr := float64(got[name].StdErr); !(math.Abs(got[name].Value-want) < 3.5*stdErr && stdErr < 0.03*want) {
				t.Errorf("%s: got %+v, want %g", c.equations, got[name], want)
			}
		}
	}
}

// The solution of x' = k is a straight line, whose slope has a standard error in closed form.
func TestAKnownSystemHasTheErrorsOfLeastSquares(t *testing.T) {
	table := "t,x\n0,1.1\n1,2.8\n2,5.1\n3,7.2\n4,8.7\n5,11.1"
	got, _, err := refitSystem(t.Context(), "x' = k + 0*x", table)
	const sxx, sxy, syy = 17.5, 34.9, 69.8
	want := math.Sqrt((syy - sxy*sxy/sxx) / 4 / sxx)
	if k := got["k"]; err != nil || math.Abs(k.Value-sxy/sxx) > 1e-4 || !(math.Abs(float64(k.StdErr)-want) < 1e-6) {
		t.Errorf("got %+v, %v; want %g ± %g", k, err, sxy/sxx, want)
	}

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, _, err := refitSystem(ctx, "x' = k*x", table); !errors.Is(err, context.Canceled) {
		t.Errorf("an interrupted fit gave %v", err)
	}
}
