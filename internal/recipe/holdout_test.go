package recipe

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gpreg/gpreg/datasets"
)

func TestHoldOutPassesOverAGroupFarAboveTheShare(t *testing.T) {
	groups := slices.Concat(slices.Repeat([]float64{0}, 15), []float64{1, 1, 2, 2, 2})
	for share, want := range map[float64]int{0.25: 5, 0.01: 2} {
		for seed := range uint64(10) {
			d := &Data{Target: make([]float64, len(groups)), groups: groups, table: &datasets.Table{}}
			if held, err := d.HoldOut(share, false, seed); err != nil || len(held.Target) != want {
				t.Fatalf("share %v, seed %d: got %v, %v; want %d rows", share, seed, held, err, want)
			}
		}
	}
}

func TestHoldOutKeepsRepeatsTogetherIfSettingsCanBeSpared(t *testing.T) {
	for _, c := range []struct {
		settings, repeats int
		isLast, areKept   bool
	}{{16, 6, false, true}, {6, 50, false, false}, {16, 100, false, false}, {16, 6, true, false}} {
		var feature []float64
		for row := range c.settings * c.repeats {
			feature = append(feature, float64(row%c.settings))
		}
		d := &Data{Target: make([]float64, len(feature)), Features: [][]float64{feature}, table: &datasets.Table{}}
		held, err := d.HoldOut(0.25, c.isLast, 1)
		if err != nil || len(held.Target) != len(feature)/4 {
			t.Fatalf("%+v: got %v, %v", c, held, err)
		}
		isSplit := slices.ContainsFunc(held.Features[0], func(x float64) bool { return slices.Contains(d.Features[0], x) })
		if isSplit == c.areKept {
			t.Errorf("%+v: held out %v", c, held.Features[0])
		}
	}
}

func TestHoldOutKeepsAGroupWholeAcrossGaps(t *testing.T) {
	file := "g,z,y"
	for row := range 40 {
		file += fmt.Sprintf(" %d,%s,%d", row%8, map[bool]string{true: fmt.Sprint(row)}[row%8 < 6 && row%5 > 0], row%8)
	}
	for seed := range uint64(5) {
		choice := Choice{HeldGroup: "g"}
		survey, err := NewSurvey(t.Context(), open(t, strings.ReplaceAll(file, " ", "\n"), choice.Options), choice, false)
		if err != nil {
			t.Fatal(err)
		}
		d, err := survey.TrainingWithGaps()
		if err != nil {
			t.Fatal(err)
		}
		held, err := d.HoldOut(0.5, false, seed)
		if err != nil || len(held.Target) != 20 || slices.ContainsFunc(held.Target, func(g float64) bool { return slices.Contains(d.Target, g) }) {
			t.Errorf("seed %d: held out %v, %v", seed, held, err)
		}
	}
}
