package main

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/gp"
	"github.com/gpreg/gpreg/internal/recipe"
)

// aimFlags say what a formula stands for and how it is judged, alike in fit and eval.
type aimFlags struct {
	loss   string
	define []string
	unitFlags
}

var aimGroup = flagGroup{"What to fit", "loss weights sigma group ode"}

const logistic = "logistic"

func (f *aimFlags) register(cmd *cobra.Command, duties *recipe.Duties, position int) {
	usage := "minimise this `LOSS`: " + strings.Join(gp.Losses(), ", ") + ", as in quantile:0.9, or a formula of target " +
		"and prediction (fit's default is least squares under the noise that it infers)"
	cmd.Flags().Func("loss", usage, func(text string) error {
		if f.loss = strings.TrimSpace(text); f.loss == "" {
			return errors.New("name a loss, or leave the flag out")
		}
		return gp.ValidateLoss(f.loss)
	})
	complete(cmd, "loss", gp.Losses()...)
	column := func(name *string, flag, usage string) {
		cmd.Flags().Func(flag, usage, func(text string) error {
			if *name = text; text == "" {
				return errors.New("name a column")
			}
			return nil
		})
		completeList(cmd, flag, columnsToComplete(position))
	}
	column(&duties.Weights, "weights", "multiply each row's loss by this `COLUMN`")
	column(&duties.Sigma, "sigma", "take this `COLUMN` as the target's error bars, and report reduced chi-squared")
	column(&duties.Group, "group", "let constants differ between the experiments that this `COLUMN` names")
	column(&duties.Time, "ode", "predict the targets' rates of change over the time in this `COLUMN`, and integrate them")
	cmd.Flags().Func("define", "add an `OPERATOR` of one or two arguments, such as 'gauss(x)=exp(-x^2)'; can be repeated", func(text string) error {
		f.define = append(f.define, text)
		return nil
	})
	complete(cmd, "define")
	f.unitFlags.register(cmd)
}

func (f *aimFlags) check() error {
	if _, err := formulas.Define(f.define); err != nil {
		return usagef("--define %w", err)
	}
	return nil
}

// checkOperatorNames keeps a word from being both an operator and a variable.
func (t *training) checkOperatorNames() error {
	definitions, _ := formulas.Define(t.aim.Definitions)
	for _, v := range t.Variables {
		if _, isTaken := definitions.Find(v.Name); isTaken {
			return fmt.Errorf("--define: %s is also a column of %s; give the operator another name", v.Name, t.fileName())
		}
	}
	return nil
}

// equation is one thing to find a formula for: a column, its rate, or the log-odds of one of its classes.
type equation struct {
	target, class string
	guesses       []string

	noise           float64 // of a rate
	independentRows int

	own *training // if it is one of several targets, each of which has its own rows
}

// setEquations takes the target for classes if it holds words, if the loss is logistic or, if it may guess, if it holds only 0 and 1.
func (t *training) setEquations(targets []string, mayGuess bool) error {
	const mostClasses = 20
	if t.aim.Loss == gp.Losses()[0] {
		t.aim.Loss, t.isSquared, mayGuess = "", mayGuess, false
	}
	isLone := len(targets) == 1 && t.aim.Time == ""
	mayGuess = mayGuess && t.aim.Loss == "" && t.aim.Sigma == "" && t.aim.Time == ""
	isFlag := func(target string) bool { return (mayGuess || t.aim.Loss == logistic) && isBinary(t.Column(target)) }
	switch words := t.Recipe.Levels[t.TargetName]; {
	case t.aim.Classes != nil:
	case len(words) > 0 && t.aim.Loss != "" && t.aim.Loss != logistic:
		return fmt.Errorf("%s: the target %q holds classes, which only the logistic loss can fit; leave out --loss", t.fileName(), t.TargetName)
	case len(words) > 0:
		t.aim.Classes = words
	case t.aim.Loss == logistic && !isLone && (t.aim.Time != "" || slices.ContainsFunc(targets, func(name string) bool { return !isFlag(name) })):
		return usagef("--loss logistic is for the classes of one target, or for several of 0 and 1; name just those, without --ode")
	case t.aim.Loss == logistic && isLone:
		for _, value := range slices.Compact(slices.Sorted(slices.Values(t.Target))) {
			t.aim.Classes = append(t.aim.Classes, number(value).String())
		}
	case isLone && isFlag(targets[0]):
		t.aim.Classes = []string{"0", "1"}
		t.Notes = append(t.Notes, "The target is only ever 0 or 1, so the formulas are log-odds; to fit the numbers themselves, pass --loss squared.")
	default:
		for _, target := range targets {
			e := equation{target: target}
			if isFlag(target) {
				e.class = "1"
				t.Notes = append(t.Notes, fmt.Sprintf(
					"%.60q is only ever 0 or 1, so its formulas are log-odds; to fit the numbers themselves, pass --loss squared.", target))
			}
			t.equations = append(t.equations, e)
		}
		return nil
	}
	if count := len(t.aim.Classes); count < 2 || count > mostClasses {
		return fmt.Errorf("%s: the target %q has %s, and classes must be from 2 to %d; choose another target or loss", t.fileName(), t.TargetName, plural(count, "different value"), mostClasses)
	}
	t.aim.Loss = logistic
	for i, class := range t.aim.Classes {
		if i > 0 || len(t.aim.Classes) > 2 {
			t.equations = append(t.equations, equation{target: t.TargetName, class: class})
		}
	}
	return nil
}

// isBinary reports whether some values, apart from any that are missing, are both 0 and 1 and nothing else.
func isBinary(values []float64) bool {
	return slices.Contains(values, 0) && slices.Contains(values, 1) &&
		!slices.ContainsFunc(values, func(y float64) bool { return y != 0 && y != 1 && y == y })
}

// isClass returns 1 for each of some rows that is of a class, and 0 for the others.
func (t *training) isClass(rows *recipe.Data, class string) []float64 {
	wanted, _ := strconv.ParseFloat(class, 64)
	if words := t.Recipe.Levels[t.TargetName]; len(words) > 0 {
		wanted = float64(slices.Index(words, class))
	}
	flags := make([]float64, len(rows.Target))
	for row, value := range rows.Target {
		if value == wanted {
			flags[row] = 1
		}
	}
	return flags
}

// checkClasses finds a number that is none of the classes, and would count as the first of two.
func (t *training) checkClasses(rows *recipe.Data, fileName string) error {
	if t.aim.Classes == nil || len(t.Recipe.Levels[t.TargetName]) > 0 {
		return nil
	}
	var known []float64
	for _, class := range t.aim.Classes {
		known = append(known, numberOr(class, math.NaN()))
	}
	if row := slices.IndexFunc(rows.Target, func(y float64) bool { return !slices.Contains(known, y) }); row >= 0 {
		return fmt.Errorf("%s: line %d: %q is %v, and the classes are %.200s; correct it, or leave such rows out with --where",
			fileName, rows.Line(row), t.TargetName, number(rows.Target[row]), strings.Join(t.aim.Classes, ", "))
	}
	return nil
}

// table returns the training rows or the held-out ones, as equation i sees them.
func (t *training) table(rows *recipe.Data, i int) gp.Data {
	e := t.equations[i]
	data := featuresOf(rows)
	data.Target, data.Names, data.Groups = rows.Column(e.target), recipe.Names(t.Variables), t.groupsOf(rows)
	data.Loss, data.Weights, data.Sigmas = t.aim.Loss, rows.Others[t.aim.Weights], rows.Others[t.aim.Sigma]
	data.Units, data.Guesses, data.Noise, data.IndependentRows = t.unitsFor(e), e.guesses, e.noise, e.independentRows
	if t.isSquared {
		data.Loss = gp.Losses()[0]
	}
	if e.class != "" {
		data.Target = t.isClass(rows, e.class)
	}
	return data
}

func (t *training) tables() (tables []gp.Data) {
	for i := range t.equations {
		tables = append(tables, t.of(i).table(t.of(i).Data, i))
	}
	return tables
}

func (t *training) groupsOf(rows *recipe.Data) (groups []int) {
	for _, group := range rows.Others[t.aim.Group] {
		groups = append(groups, int(group))
	}
	return groups
}

// dropWeightless leaves out the rows that count for nothing, so that they set neither the ranges nor their neighbours' rates.
func (t *training) dropWeightless(rows *recipe.Data) {
	weights := rows.Others[t.aim.Weights]
	if !slices.Contains(weights, 0) || slices.Max(weights) == 0 {
		return
	}
	dropped := rows.Part(func(row int) bool { return weights[row] == 0 })
	rows.Notes = append(rows.Notes, fmt.Sprintf("Left out for a weight of 0: %s.", plural(len(dropped.Target), "row")))
}

const coverageRemedy = "add rows, hold out fewer, or leave it out with --where"

// checkGroups finds one whose rows were all left out or held out.
func (t *training) checkGroups() error {
	for i, group := range t.Recipe.Levels[t.aim.Group] {
		if !slices.Contains(t.Others[t.aim.Group], float64(i)) {
			return fmt.Errorf("%s: no row of the group %.40q is left to be fitted; %s", t.fileName(), group, coverageRemedy)
		}
	}
	return nil
}

// checkCoverage finds a class whose rows were all left out or held out.
func (t *training) checkCoverage() error {
	for _, class := range t.aim.Classes {
		if !slices.Contains(t.isClass(t.Data, class), 1) {
			return fmt.Errorf("%s: no row of the class %.40q is left to be fitted; %s", t.fileName(), class, coverageRemedy)
		}
	}
	return nil
}

// locate names the line of the file that an error is about.
func (t *training) locate(err error) error {
	if fault, ok := errors.AsType[*gp.RowError](err); ok {
		return fmt.Errorf("%s: line %d: %s%s", t.fileName(), t.Line(fault.Row), strings.TrimSuffix(err.Error(), fault.Error()), fault.Cause)
	}
	return err
}

// label says what equation i gives.
func (t *training) label(i int) string {
	aim := t.aim
	aim.Class = t.equations[i].class
	return aim.Label(t.equations[i].target)
}
