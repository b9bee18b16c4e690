package gp_test

import (
	"math"
	"regexp"
	"testing"

	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/gp"
	"github.com/gpreg/gpreg/internal/need"
)

func TestWavesOfManyCyclesAreFoundAndWrittenPlainly(t *testing.T) {
	need.Time(t)
	wide, hours := [2]float64{-20, 20}, 3600.0
	for _, c := range []struct {
		data gp.Data
		want string // with # for a number that is not checked
	}{
		{measured("3*sin(93.1*x + 0.4) + sin(95.3*x)", 250, 0, 6, evenNoise(0.02)), "sin(95.3*x) + #*sin(93.1*x + 0.4)"},
		{
			measured("2*sin(0.000141*(x - 1700000000) + 0.4)", 300, 1.7e9, 1.7e9+900*hours, evenNoise(0.02)),
			"#*sin(0.000141*(x - 1.7e9) + #)",
		},
		{table("3*sin(7.3*x)*cos(2.9*y)", 400, 0, wide, wide), "3*sin(7.3*x)*cos(2.9*y)"},
		{table("x*y*cos(3.7*x - 2.1*y)", 400, 0, wide, wide), "x*y*cos(3.7*x - 2.1*y)"},
		{table("2 + sin(31.7*x^3)", 600, 0, wide), "sin(31.7*x^3) + 2"}, // Float32 cannot tell that this is exact.
	} {
		best := fit(t, c.data, gp.Options{Islands: 1, Threads: 1, Limits: gp.Limits{Generations: 2}}).Best
		pattern := regexp.MustCompile("#").ReplaceAllLiteralString(regexp.QuoteMeta(c.want), `[\d.]+`)
		if text := formulas.FormatRounded(best.Tree, names, 3); !regexp.MustCompile("^" + pattern + "$").MatchString(text) {
			t.Errorf("got %s, want %s", text, c.want)
		}
		if math.IsNaN(best.RMSE) || best.RMSE > 0.025 {
			t.Errorf("the RMSE of %s is %g", c.want, best.RMSE)
		}
	}
}
