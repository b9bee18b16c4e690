package model

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gpreg/gpreg/datasets"
)

func TestOutputsOfSteeredModels(t *testing.T) {
	low, err := mustRead(t, classes).Part("low")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		model *Model
		want  string
	}{
		{mustRead(t, steered), "[[0.5 3 NaN]]"},                                         // 2 or 4 times x/(x + u), and a new tank
		{mustRead(t, classes), "[[0.333 0.5 NaN] [0.333 0.167 NaN] [0.333 0.333 NaN]]"}, // odds of x, 1/x and 1
		{low, "[[0.5 0.25 NaN]]"},
	} {
		data, err := c.model.NewReader("f.csv", strings.NewReader("tank,x,u\na,1,3\nb,3,1\nc,-1,2\n"), datasets.Options{}, nil)
		if err != nil {
			t.Fatal(err)
		}
		defer data.Close()
		var got string
		for batch, err := range c.model.Predict(t.Context(), c.model.Best, data) {
			if err != nil {
				t.Fatal(err)
			}
			got += fmt.Sprintf("%.3g", batch.Outputs)
		}
		if got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

func TestDamagedAimsAreRefused(t *testing.T) {
	for _, c := range [][4]string{
		{steered, `"group": "b"`, `"group": "a"`, "each of its constants for each group"},
		{steered, "a/(a+b)", "a/(a+c)", `unknown name "c"`},
		{steered, `"define": ["sat(a,b)=a/(a+b)"],`, "", `"sat"`},
		{steered, `"ode": "t",`, `"classes": ["0", "1"], "class": "0",`, "the second of two"},
		{classes, `"class": "mid"`, `"class": "low"`, "each of the classes in order"},
		{classes, `["high", "low", "mid"],`, `["high", "low"],`, "each of the classes in order"},
		{classes, `"targets": [`, `"targets": [null, `, "each of the classes in order"},
		{classes, `"-log(x)"`, `"-log(y)"`, `unknown name "y"`},
	} {
		_, err := Read("m.json", strings.NewReader(strings.Replace(c[0], c[1], c[2], 1)))
		if err == nil || !strings.Contains(err.Error(), "damaged") || !strings.Contains(err.Error(), c[3]) {
			t.Errorf("got %v, want %q", err, c[3])
		}
	}
}
