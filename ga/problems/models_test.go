package problems

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/internal/recipe"
	"github.com/gpreg/gpreg/internal/run"
)

func plainVariables(names string) (variables []model.Variable) {
	for name := range strings.FieldsSeq(names) {
		variables = append(variables, model.Variable{Name: name, Column: name})
	}
	return variables
}

var testModels = map[string]*model.Model{
	"plant": {
		Best: model.Formula{Text: "2*feed + heat"}, Variables: plainVariables("feed heat range"),
		Ranges: map[string][2]float64{"feed": {10, 20}, "heat": {0, 8}, "range": {1, 3}},
	},
	"acid":  {Best: model.Formula{Text: "yield - heat"}, Variables: plainVariables("heat yield"), Ranges: map[string][2]float64{"heat": {4, 12}, "yield": {0, 2}}},
	"hot":   {Best: model.Formula{Text: "heat"}, Variables: plainVariables("heat"), Ranges: map[string][2]float64{"heat": {50, 60}}},
	"blind": {Best: model.Formula{Text: "heat"}, Variables: plainVariables("heat")},
	"soil": {
		Best: model.Formula{Text: "rain + 10*soil_clay + 100*soil_sand"},
		Variables: append(plainVariables("rain"),
			model.Variable{Name: "soil_clay", Column: "soil", Level: "clay"}, model.Variable{Name: "soil_sand", Column: "soil", Level: "sand"}),
		Ranges:  map[string][2]float64{"rain": {0, 2}, "soil_clay": {0, 1}, "soil_sand": {0, 1}},
		Reading: model.Reading{Levels: map[string][]string{"soil": {"2", "clay", "sand"}}},
	},
	"derived": {
		Best: model.Formula{Text: "ratio + before + scaled"}, Variables: plainVariables("a b ratio before scaled"),
		Ranges: map[string][2]float64{"a": {2, 10}, "b": {1, 3}, "ratio": {0, 9}, "before": {0, 20}, "scaled": {0, 200}},
		Reading: model.Reading{Inputs: plainVariables("a b c"), Derive: []recipe.Derivation{
			{Name: "ratio", Formula: "a/b"}, {Name: "before", Formula: "lag(a)"}, {Name: "scaled", Formula: "ratio*c"},
		}},
	},
}

func TestModelsBringTheirVariables(t *testing.T) {
	for text, want := range map[string]string{
		"model m=plant; max m; guess feed=15":                                "feed=10:20 heat=0:8 m=34",
		"model m=plant; var z=0:2; max m + range + z; guess z=1":             "z=0:2 feed=10:20 heat=0:8 range=1:3 m=34",
		"model m=plant; max m; set feed=12; set range=2; guess heat=1":       "heat=0:8 m=25",
		"model m=plant; max m; set feed=30; var heat=-1:8; guess heat=1":     "heat=-1:8 m=61 extrapolation extrapolation",
		"model m=plant; model n=acid; max m; if n < 0; guess feed=10":        "feed=10:20 heat=4:8 yield=0:2 m=26 n=-5",
		"model n=acid; model yield=plant; max n; guess feed=10":              "heat=4:8 feed=10:20 n=20 yield=26",
		"model m=plant; var z=0:1; max z; guess z=1":                         "z=0:1 feed=10:20 heat=0:8 m=34 unused",
		"model m=soil; max m; guess soil=sand":                               "rain=0:2 soil=2,clay,sand m=101",
		"model m=soil; max m; var soil=sand,clay; guess soil=clay":           "soil=sand,clay rain=0:2 m=11",
		"model m=soil; max m; guess soil=2":                                  "rain=0:2 soil=2,clay,sand m=1",
		"model m=soil; max m; set soil=clay; guess rain=0":                   "rain=0:2 m=10",
		"model m=soil; max m; set soil=2; guess rain=0":                      "rain=0:2 m=0",
		"model m=soil; max m; set soil_clay=0; guess soil=sand":              "rain=0:2 soil=2,sand m=101",
		"model m=derived; max m; guess a=6":                                  "a=2:10 b=1:3 before=0:20 scaled=0:200 m=113 derived derived",
		"model m=derived; max m; set ratio=1; set before=2; guess scaled=10": "scaled=0:200 m=13 derived",
	} {
		instance, p := defined(t, definition(t, text), run.Double)
		var got []string
		for _, v := range instance.Variables {
			if got = append(got, fmt.Sprintf("%s=%g:%g", v.Name, v.Low, v.High)); v.Levels != nil {
				got[len(got)-1] = v.Name + "=" + strings.Join(v.Levels, ",")
			}
		}
		s := p.Solution(p.Guess)
		for i, name := range instance.Outputs {
			got = append(got, fmt.Sprintf("%s=%g", name, s.Outputs[i]))
		}
		for _, warning := range instance.Warnings {
			got = append(got, warning.Code)
		}
		if !slices.Equal(got, strings.Fields(want)) || scoreOf(p, p.Guess).Objective != -s.Fitness {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestModelErrors(t *testing.T) {
	for text, want := range map[string]string{
		"model m=plant; model n=hot; max m + n":               "--model n was trained on heat from 50 to 60",
		"model m=blind; max m":                                "--var heat=0:1",
		"model m=none; max m":                                 "--model m: it has no model",
		"model feed=plant; max feed":                          "feed is computed from itself",
		"model m=plant; var m=0:1; max m":                     "--model m: --var has already",
		"model m=plant; max m; set fed=12":                    "did you mean feed?",
		"model m=plant; max m; set feed=high":                 "feed is one number",
		"model m=plant; max m; var feed[2]=10:20":             "feed is one number",
		"model m=soil; max m; set soil=cley":                  "did you mean clay?",
		"model m=soil; max m; var soil=sand,cley":             "did you mean clay?",
		"var x=0:1; var metal=tin,zinc; max x":                "--var metal: \"tin\" is not a number",
		"model m=soil; max m; set soyl=clay":                  "did you mean soil?",
		"model m=soil; max m; var soil=0,1":                   "soil is a category of 2, clay, sand",
		"model m=soil; max m; var soil_clay=0:1":              "--set soil=clay",
		"model m=soil; max m; set soil=sand; set soil_clay=1": "leaves soil with no level",
		"model m=soil; max m + soil":                          "position 5: soil holds words; use one of its indicators, such as soil_clay",
		"model m=soil; max m; guess soil=1":                   "soil has no such level",
	} {
		if _, err := Define(definition(t, text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}
