package regression_test

import (
	"strings"
	"testing"

	"github.com/gpreg/gpreg/gp"
	"github.com/gpreg/gpreg/gp/regression"
)

func TestModelOfAnUnknownKindIsNotScoredAsAPlainOne(t *testing.T) {
	source := func() regression.Source {
		return regression.NewSource("line.csv", strings.NewReader("x,y\n1,2\n2,4\n3,6\n4,8\n"))
	}
	options := regression.Options{Search: gp.Options{Device: "cpu", Islands: 1, Limits: gp.Limits{Generations: 1}}}
	saved, err := regression.Fit(t.Context(), source(), options)
	if err != nil {
		t.Fatal(err)
	}
	saved.Kinds = map[string]string{"censored": "limit"}
	_, err = regression.PrepareModel(t.Context(), saved, "line.json", source(), regression.EvalOptions{})
	if err == nil || !strings.Contains(err.Error(), "censored") {
		t.Errorf("got %v", err)
	}
}
