package simulator_test

import (
	"testing"

	"github.com/gpreg/gpreg/ga"
	"github.com/gpreg/gpreg/ga/problems"
	"github.com/gpreg/gpreg/internal/need"
)

func TestTheHeatSinkGetsLighter(t *testing.T) {
	need.Program(t, "python3")
	instance, err := problems.Define(problems.Definition{
		Variables: []problems.Variable{
			{Name: "fins", Low: 5, High: 40, IsInteger: true}, {Name: "height", Low: 10, High: 60}, {Name: "thickness", Low: 0.5, High: 3},
		},
		Objectives:  []problems.Objective{{Expression: "mass"}},
		Constraints: []string{"temperature <= 50", "gap >= 2"},
		Command:     &problems.Command{Line: "python3 heatsink.py", Jobs: 2},
	})
	if err != nil {
		t.Fatal(err)
	}
	result, err := ga.Optimize(t.Context(), instance.Problem, ga.Options{Strategy: "cma", Seed: 1, Limits: ga.Limits{Evaluations: 400}})
	if err != nil {
		t.Fatal(err)
	}
	// The lightest is 128.5 g: 30 fins, 18.34 mm high and 0.5 mm thick.
	if best := result.BestRun.Best; best.Violation != 0 || best.Fitness < 128.5*0.999 || best.Fitness > 128.5*1.02 || result.BestRun.Evaluations != 400 {
		t.Errorf("got %+v", result.BestRun)
	}
}
