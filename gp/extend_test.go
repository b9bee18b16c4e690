package gp_test

import (
	"context"
	"math/rand/v2"
	"testing"

	"github.com/gpreg/gpreg/gp"
)

func TestHurriedExtensionKeepsTheRules(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	searched := fit(t, randomTable(rng, "2*x + 1", 60, 1, 0.05), brief(rng, gp.Options{Require: []string{"z"}, MaxSize: 9}))
	late, cancel := context.WithCancel(t.Context())
	cancel()
	extended, err := gp.Extend(late, randomTable(rng, "2*x + 1", 90, 1, 0.05), searched, 0)
	if err != nil {
		t.Fatal(err)
	}
	if extended.Broken != nil || extended.Best.R2 < searched.Best.R2-0.01 {
		t.Errorf("%s became %s, which breaks %v", spell(searched.Best), spell(extended.Best), extended.Broken)
	}
}
