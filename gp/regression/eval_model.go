package regression

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gpreg/gpreg/datasets"
	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/gp"
	"github.com/gpreg/gpreg/internal/recipe"
	"github.com/gpreg/gpreg/tree"
)

// PrepareModel reads a table as a saved model says, which errors call name. The model's formulas are scored by its own loss,
// unless the options give another.
func PrepareModel(ctx context.Context, saved *model.Model, name string, source Source, o EvalOptions) (*Evaluation, error) {
	// Of several formulas the target picks one, though classes may be in a column of another name.
	target, part := strings.Join(o.Targets, ","), ""
	if _, notPart := saved.Part(target); saved.Targets != nil && (saved.Classes == nil || notPart == nil) {
		target, part = "", target
	}
	e := newEvaluation(source, o)
	saved, formula, err := saved.Choose(name, part, o.Pick)
	if err != nil {
		return nil, err
	}
	if flag := unknownKind(saved.Kinds); flag != "" {
		return nil, fmt.Errorf("%s is of the unknown kind %.40q; score it with the gpreg that saved it", name, flag)
	}
	if err := e.asked.checkFor(saved); err != nil {
		return nil, err
	}
	if e.known, err = e.knownFrom(saved); err != nil {
		return nil, err
	}
	reader, closeAll, err := source.NewReader(saved, o.Columns.Options, o.Names)
	if err != nil {
		return nil, err
	}
	defer closeAll()
	e.isSaved, e.spec = true, saved.Specification
	if e.spec.Class = ""; e.known != nil {
		e.spec.Loss = ""
	}
	e.taken = slices.Concat(recipe.Names(saved.Variables), reader.Columns(), formulas.VariableNames(reader.Columns()))
	used, err := e.addFormulas(saved, formula, reader, target)
	if err != nil {
		return nil, err
	}
	if err := e.readAsModel(ctx, saved, reader, used); err != nil {
		return nil, err
	}
	if err := e.interpret(); err != nil {
		return nil, err
	}
	return e, e.chooseRows(func(i, variable int) bool { return e.given[i].formula.Uses(variable) > 0 })
}

// checkFor refuses the options that a saved model has settled.
func (o EvalOptions) checkFor(saved *model.Model) error {
	lossMisfits := func(part *model.Model) bool { return (o.Loss == logistic) != (part.Classes != nil) }
	switch names := o.ConstantNames(); {
	case len(names) > 0:
		return recipe.Usagef("a saved model has numbers, and no constant named %s; "+
			"give its formula as text, with the name in it", names[0])
	case o.Derive != nil || o.Categories != nil:
		return recipe.Usagef("a saved model makes its own variables; " +
			"leave out --derive and --categories, or give its formula as text")
	case o.Group != "" || o.Time != "" || o.Search.Define != nil || o.Shared != nil:
		return recipe.Usagef("a saved model has its own --group, --shared, --ode and --define; " +
			"leave them out, or give its formula as text")
	case len(o.Kinds) > 0:
		return recipe.Usagef("a saved model has its own kind of fit; leave out --%s", slices.Sorted(maps.Keys(o.Kinds))[0])
	case o.Loss != "" && slices.ContainsFunc(saved.Parts(), lossMisfits):
		return recipe.Usagef("--loss logistic is for a model of classes, which can have no other; leave out --loss")
	}
	return nil
}

// addFormulas adds an equation for each part of a model, and returns the variables that their formulas use.
func (e *Evaluation) addFormulas(saved *model.Model, formula model.Formula, reader *datasets.Reader, asked string) (
	used []model.Variable, err error) {
	var trees []tree.Tree
	hasGroups := false
	for _, part := range saved.Parts() {
		if part != saved {
			formula = part.Best
		}
		g, err := e.formulaOf(part, formula)
		if err != nil {
			return nil, err
		}
		e.given, trees, hasGroups = append(e.given, g), append(trees, g.formula), hasGroups || len(formula.PerGroup) > 0
		if e.known != nil && part.IsHidden() {
			continue
		}
		_, lacks := reader.Find(part.Target)
		if lacks != nil && part != saved && saved.Classes == nil && !recipe.IsDerived(&part.Reading, part.Target) {
			return nil, fmt.Errorf("the data lacks one of the model's targets, so choose another with --target: %w", lacks)
		}
		target, err := targetOf(part, reader, asked)
		if err != nil {
			return nil, err
		}
		if isWords := len(part.Reading.Levels[target]) > 0; isWords && part.Classes == nil {
			return nil, e.errorf("the target %q is read as words by the model; choose a column of numbers", target)
		}
		e.equations = append(e.equations, equation{target: target, class: part.Class})
	}
	if hasGroups {
		isOther := func(v model.Variable) bool { return v.Column != saved.Group }
		e.indicators = slices.DeleteFunc(slices.Clone(saved.Variables), isOther)
	} else if _, lacks := reader.Find(saved.Group); lacks != nil || saved.Time == "" {
		e.spec.Group = ""
	}
	if used = saved.Variables; e.known != nil {
		used = e.known.hiddenLast(used, trees)
	}
	used = recipe.DropUnused(used, trees...)
	if target := e.equations[0].target; saved.Time == "" && recipe.IndexOfColumn(used, target) >= 0 {
		return nil, usesTarget(target)
	}
	return used, nil
}

// formulaOf parses a saved formula. Its tuned constants are those that differ between groups, or a template's or a curve's.
func (e *Evaluation) formulaOf(part *model.Model, saved model.Formula) (g givenFormula, err error) {
	g = givenFormula{loss: part.Loss, infersNoise: part.Noise != nil && part.Noise.IsInferred}
	if g.formula, _, err = part.Written(saved); err != nil {
		return g, err
	}
	names, levels := saved.GroupNames(), part.Reading.Levels[part.Group]
	for _, name := range names {
		g.tuned = append(g.tuned, gp.Constant{Name: name, PerGroup: make([]float64, len(levels))})
	}
	for _, c := range saved.PerGroup {
		g.tuned[slices.Index(names, c.Name)].PerGroup[slices.Index(levels, c.Group)] = c.Value
	}
	if part.Template != "" {
		e.keepTemplate(&g, part, saved)
	} else if e.asked.Refit && e.known != nil {
		g.keepNames(part, saved)
	} else if e.asked.Refit {
		g.keepCurve(part, saved)
	}
	if e.asked.Loss != "" {
		g.loss, g.infersNoise = "", false
	}
	return g, nil
}

func targetOf(saved *model.Model, reader *datasets.Reader, asked string) (string, error) {
	target := cmp.Or(asked, saved.Target)
	if name := recipe.Unquote(target); recipe.IsDerived(&saved.Reading, name) {
		return name, nil
	}
	if asked == "" {
		if _, err := reader.Find(target); err != nil {
			return "", fmt.Errorf("the data lacks the model's target, so name another with --target: %w", err)
		}
		return target, nil
	}
	column, err := recipe.Find(reader, target)
	if err != nil {
		return "", fmt.Errorf("--target: %w", err)
	}
	return reader.Columns()[column], nil
}

// readAsModel reads the rows by the model's recipe, as the options amend it.
func (e *Evaluation) readAsModel(ctx context.Context, saved *model.Model, reader *datasets.Reader, used []model.Variable) error {
	notes, err := e.overrideWeighting(saved, reader)
	if err != nil {
		return err
	}
	reading := saved.Reading
	reading.Missing, reading.Levels = slices.Concat(reading.Missing, e.asked.Missing), maps.Clone(reading.Levels)
	if words := reading.Levels[saved.Target]; saved.Classes != nil && words != nil {
		reading.Levels[e.equations[0].target] = words // The target has the model's classes, whatever its column is called.
	}
	if e.spec.Group != "" && e.indicators == nil && reading.Levels != nil {
		reading.Levels[e.spec.Group] = []string{} // Groups that only separate trajectories may be new ones.
	}
	if e.asked.Where != "" {
		if err := recipe.SetWhere(&reading, e.asked.Where, reader, saved.Variables); err != nil {
			return err
		}
	}
	if e.rows, err = recipe.ReadWithGaps(ctx, &reading, reader, e.targets(), used, e.spec.Auxiliary); err != nil {
		return err
	}
	e.rows.WarnOfPercents(saved.Ranges)
	e.rows.Notes, e.rows.UnitRow = append(e.rows.Notes, notes...), map[string]string{}
	for _, column := range reader.Columns() {
		e.rows.UnitRow[column] = ""
	}
	return nil
}

// overrideWeighting applies any loss, weights and error bars of the options, and gives up the model's own columns
// if the data lacks them.
func (e *Evaluation) overrideWeighting(saved *model.Model, reader *datasets.Reader) (notes []string, err error) {
	if e.asked.Loss != "" {
		e.spec.Loss = strings.TrimPrefix(e.asked.Loss, squared)
	}
	for _, role := range []struct {
		flag, asked string
		column      *string
	}{{"--weights", e.asked.Weights, &e.spec.Weights}, {"--sigma", e.asked.Sigma, &e.spec.Sigma}} {
		if _, lacks := reader.Find(*role.column); role.asked != "" {
			column, err := recipe.Find(reader, role.asked)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", role.flag, err)
			}
			*role.column = reader.Columns()[column]
			if slices.Contains(e.targets(), *role.column) {
				return nil, recipe.TwoRolesf("%q is both the target and the column of %s; choose another",
					*role.column, role.flag)
			}
		} else if lacks != nil && *role.column != "" && !recipe.IsDerived(&saved.Reading, *role.column) {
			notes = append(notes, fmt.Sprintf("The model was fitted with %s %q, which this data lacks, so all rows count alike.",
				role.flag, *role.column))
			*role.column = ""
		}
	}
	return notes, nil
}
