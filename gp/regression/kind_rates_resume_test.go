package regression_test

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/gpreg/gpreg/gp"
	"github.com/gpreg/gpreg/gp/regression"
	"github.com/gpreg/gpreg/internal/run"
)

func TestACheckpointOfRatesKnowsTheRowsAndNotTheirEstimates(t *testing.T) {
	e := experiment{rates: "-0.437*x", starts: [][]float64{{5}}, times: evenly(25, 8), noise: 0.1}
	search := func(csv string, journal gp.Journal, roundsOtherwise bool) error {
		options := regression.Options{Kinds: map[string]string{"ode": "t"}}
		options.Search = gp.Options{Device: "cpu", Seed: 1, Islands: 2, Population: 4, Limits: gp.Limits{Generations: 1}}
		options.Search.Journal = journal
		p, err := regression.Prepare(t.Context(), regression.NewSource("series.csv", strings.NewReader(csv)), options)
		if err != nil {
			t.Fatal(err)
		}
		tables := p.Tables()
		if rates := slices.Clone(tables[0].Target); roundsOtherwise {
			rates[3], tables[0].Target = math.Nextafter(rates[3], 0), rates
		}
		_, err = gp.FitAll(t.Context(), tables, p.Settings())
		return err
	}
	var saved gp.Journal
	keep := func(checkpoint []byte) { saved.Resume = checkpoint }
	if err := search(e.csv(t, 1), gp.Journal{OnCheckpoint: keep}, false); err != nil || saved.Resume == nil {
		t.Fatal("no checkpoint was saved:", err)
	}
	if err := search(e.csv(t, 1), saved, true); err != nil {
		t.Errorf("with a rate that is rounded otherwise: %v", err)
	}
	if err := search(e.csv(t, 2), saved, false); !errors.Is(err, run.ErrCheckpoint) {
		t.Errorf("with other rows, the error is %v", err)
	}
}
