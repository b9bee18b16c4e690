package report

import (
	"slices"
	"strings"

	"github.com/gpreg/gpreg/cmd/gpreg/internal/display"
	"github.com/gpreg/gpreg/cmd/gpreg/internal/picture"
	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/internal/recipe"
)

// systemView is what a page says of differential equations that were integrated together.
type systemView struct {
	Meanings []Fact // of the variables that are not named as their columns are
	Headings []string
	States   []stateRow
	Follows  string

	Planes []*figure
}

type stateRow struct {
	Name  string
	Cells []string
}

func newSystemView(s picture.System) *systemView {
	v := &systemView{Follows: s.Model.DescribeFollows(), Planes: newFigures(s.Planes()...)}
	v.describeVariables(s.Model)
	v.describeStates(s.Model)
	return v
}

// describeState replaces the figures of an equation by those of its solution, which are what the plot shows.
func (v *fitView) describeState(state *model.Model) {
	if v.Facts, v.Noise = nil, state.StateNoise(); !state.IsHidden() {
		t := state.Trajectory
		v.Facts = []Fact{{"RMSE of the solution", showScore(&t.RMSE)}, {"R²", showR2(float64(t.R2))}}
	}
}

func (v *systemView) describeVariables(m *model.Model) {
	shown := m.Shown()
	for j, variable := range m.Variables {
		isUsed := slices.ContainsFunc(shown, func(part *model.Model) bool {
			best, _ := part.Tree(part.Best) // The view of the part reports any fault.
			return best.Uses(j) > 0
		})
		name, meant := shown[0].Spell(variable.Name), meaning(m, variable)
		if isUsed && meant != recipe.Meaning(model.Variable{Column: name}) {
			v.Meanings = append(v.Meanings, Fact{name, meant})
		}
	}
}

func (v *systemView) describeStates(m *model.Model) {
	runs, headings := m.ListedStarts()
	v.Headings = []string{"RMSE", "R²", "Time followed"}
	for _, heading := range headings {
		v.Headings = append(v.Headings, display.Shorten(strings.ToUpper(heading[:1])+heading[1:], 30))
	}
	isExact := m.Shown()[0].IsExact()
	for k, part := range m.Parts() {
		cells := []string{"hidden", "", ""}
		if t := part.Trajectory; !t.IsHidden {
			cells = []string{showScore(&t.RMSE), showR2(float64(t.R2)), rounded(t.Follows, 4) + " of " + rounded(t.Span, 4)}
		}
		for _, starts := range runs {
			start := model.Constant{Value: starts[k].Value, StdErr: starts[k].StdErr}
			if isExact || !(start.StdErr > 0) {
				cells = append(cells, rounded(start.Value, 6))
			} else {
				cells = append(cells, rounded(start.Value, start.Digits(leastDigits))+" ± "+rounded(float64(start.StdErr), 2))
			}
		}
		v.States = append(v.States, stateRow{display.Shorten(part.Target, 40), cells})
	}
}
