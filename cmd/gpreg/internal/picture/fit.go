package picture

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gpreg/gpreg/cmd/gpreg/internal/plot"
	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/gp"
	"github.com/gpreg/gpreg/internal/category"
	"github.com/gpreg/gpreg/tree"
)

// fit is a part whose best formula is ready to be computed.
type fit struct {
	Part
	formula gp.Formula // for the rows
	used    []int      // its variables
	// expanded has its constants for each group written out, as a saved model computes it. It is nil if that is too long.
	expanded tree.Tree
}

func newFit(part Part) (*fit, error) {
	m, features := part.Model, len(part.Training.Features)
	written, vocabulary, err := m.Written(m.Best)
	if err != nil {
		return nil, err
	}
	f, names, constants := &fit{Part: part}, m.Best.GroupNames(), []tree.Tree(nil)
	for k := range names {
		constants = append(constants, tree.Tree{}.PushVar(features+k))
		f.formula.PerGroup = append(f.formula.PerGroup, make([]float64, len(f.groups())))
	}
	for _, c := range m.Best.PerGroup {
		if group := slices.IndexFunc(f.groups(), func(v model.Variable) bool { return v.Level == c.Group }); group >= 0 {
			f.formula.PerGroup[slices.Index(names, c.Name)][group] = c.Value
		}
	}
	f.formula.Tree = vocabulary.Definitions.Expand(written).Substitute(len(m.Variables), constants)
	f.used = variablesOf(f.formula.Tree, features)
	f.expanded, _ = m.Tree(m.Best)
	return f, nil
}

// variablesOf returns the variables that a formula uses, in order. It leaves out those from count on.
func variablesOf(formula tree.Tree, count int) []int {
	return slices.Compact(slices.Sorted(slices.Values(formula.AppendVariables(nil, count))))
}

// groups returns the variables that stand for the groups.
func (f *fit) groups() []model.Variable { return f.Model.Variables[len(f.Training.Features):] }

// groupName adds the group's own constants if they are few, since the formula has only their names.
func (f *fit) groupName(group int) string {
	const mostListed = 2
	name, values := f.Model.Group+" = "+f.groups()[group].Level, []string(nil)
	for k, constant := range f.Model.Best.GroupNames() {
		values = append(values, fmt.Sprintf("%s = %.4g", constant, f.formula.PerGroup[k][group]))
	}
	if values == nil || len(values) > mostListed {
		return name
	}
	return name + " (" + strings.Join(values, ", ") + ")"
}

func tableOf(data *gp.Data) category.Table {
	return category.Table{Columns: data.Features, Categories: data.Categories}
}

// columnsAt returns some training rows, with a column for each variable of the expanded formula.
func (f *fit) columnsAt(rows []int) [][]float64 {
	columns := make([][]float64, len(f.Model.Variables))
	for _, j := range variablesOf(f.expanded, len(columns)) {
		columns[j] = make([]float64, len(rows))
		group := j - len(f.Training.Features)
		if group < 0 {
			tableOf(&f.Training).Gather(columns[j], j, rows)
		}
		for i := 0; i < len(rows) && group >= 0; i++ {
			if f.Training.Groups[rows[i]] == group {
				columns[j][i] = 1
			}
		}
	}
	return columns
}

// interval returns that of predict --interval or, if the model has none, that of predict --band. It is nil if there is
// neither, or if the errors are only rounding.
func (f *fit) interval() (_ *model.Interval, label string) {
	m := f.Model
	if m.Noise != nil && m.Noise.IsRounding {
		return nil, ""
	} else if interval, err := m.NewInterval(m.Best, share); err == nil {
		return interval, intervalLabel
	} else if band, err := m.NewBand(m.Best, share); err == nil {
		return band, bandLabel
	}
	return nil, ""
}

func (f *fit) strays() []int {
	if f.Model.Noise == nil {
		return nil
	}
	return f.Model.Noise.StrayRows
}

func (f *fit) plot() *plot.Plot {
	var p *plot.Plot
	if curves := f.findCurves(); curves != nil {
		p = curves.plot()
	} else {
		p = f.agreement()
	}
	p.Heading = []string{headline(f.Model, p.Title), f.figures()}
	return p
}
