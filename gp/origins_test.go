package gp_test

import (
	"strings"
	"testing"

	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/gp"
)

// furnace has temperatures that look like calendar years.
var furnace = [2]float64{1900, 2050}

func TestAPowerLawIsWrittenFromItsTrueZero(t *testing.T) {
	data := table("5.67e-8*x^4*y", 80, 0.0005, furnace, ordinary)
	data.Names, data.Guesses = names[:2], []string{"0.000263*y*(x - 490)^3"}
	best := fit(t, data, gp.Options{Islands: 1, Limits: gp.Limits{Generations: 1}}).Best
	if text := formulas.Format(best.Tree, names); !strings.Contains(text, "x^4") {
		t.Errorf("the best formula is %s", text)
	}
}

func TestAnOriginDoesNotBreakTheRules(t *testing.T) {
	data := table("z*y/x", 60, 0.001, furnace, [2]float64{300, 900}, ordinary)
	data.Units = []string{"K", "K", "J", "J"}
	best := fit(t, data, gp.Options{DimensionlessConstants: true, Islands: 1, Limits: gp.Limits{Generations: 1}}).Best
	if best.R2 < 0.9999 {
		t.Errorf("the best formula is %s", formulas.Format(best.Tree, names))
	}
}
