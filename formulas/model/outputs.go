package model

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gpreg/gpreg/internal/recipe"
	"github.com/gpreg/gpreg/tree"
)

// Auxiliary names the columns of weights, error bars, groups and times, in the fields Weights, Sigma, Group and Time.
type Auxiliary = recipe.Auxiliary

// Specification is what a model's formulas stand for, and how they were scored.
type Specification struct {
	Loss string `json:"loss,omitempty"` // if it is not squared error
	Auxiliary

	// Classes are the words or numbers that the target takes, and Class the one whose log-odds the formulas are.
	Classes []string `json:"classes,omitempty"`
	Class   string   `json:"class,omitempty"`

	Definitions []string          `json:"define,omitempty"` // of the user's own operators
	Template    string            `json:"template,omitempty"`
	Units       map[string]string `json:"units,omitempty"` // by column

	// Kinds has the value of the flag of each kind of fit that has no field of its own.
	Kinds map[string]string `json:"kinds,omitempty"`
}

// Label says what the formulas of a model for one target give.
func (s Specification) Label(target string) string {
	switch {
	case s.Class != "":
		return fmt.Sprintf("log-odds(%s = %s)", target, s.Class)
	case s.Time != "":
		return "d" + target + "/d" + s.Time
	}
	return target
}

// Parts returns a model for each target or class, which for one target is the model itself.
func (m *Model) Parts() []*Model {
	if m.Targets != nil {
		return m.Targets
	}
	return []*Model{m}
}

// Part returns the model of a target or a class, whose name may be in double quotes.
func (m *Model) Part(name string) (*Model, error) {
	for _, name := range []string{name, recipe.Unquote(name)} {
		if at := slices.IndexFunc(m.Parts(), func(part *Model) bool { return m.nameOf(part) == name }); at >= 0 {
			return m.Parts()[at], nil
		}
	}
	return nil, fmt.Errorf("the model has no target %.60q; choose from %s", recipe.Unquote(name), m.partNames())
}

// Choose returns the part for a target, or the whole model for none, with its formula of a size, or its best for size 0.
// Errors call the model name.
func (m *Model) Choose(name, target string, size int) (part *Model, formula Formula, err error) {
	part = m
	if target != "" {
		if part, err = m.Part(target); err != nil {
			return nil, formula, fmt.Errorf("--target: %s: %w", name, err)
		}
	}
	if size == 0 {
		return part, part.Best, nil
	}
	if formula, err = part.Pick(size); err != nil {
		err = fmt.Errorf("--pick: %s: %w", name, err)
	}
	return part, formula, err
}

func (m *Model) nameOf(part *Model) string {
	if m.Classes != nil {
		return part.Class
	}
	return part.Target
}

func (m *Model) partNames() string {
	var names []string
	for _, part := range m.Parts() {
		names = append(names, strconv.Quote(m.nameOf(part)))
	}
	return strings.Join(names, ", ")
}

// Output is one column that a model computes. The tree's variables index the model's.
type Output struct {
	Name string
	Tree tree.Tree
}

// Equations returns the given formula or, if the model has several targets, the best for each.
func (m *Model) Equations(formula Formula) (equations []Output, err error) {
	for _, part := range m.Parts() {
		if part != m {
			formula = part.Best
		}
		parsed, err := part.Tree(formula)
		if err != nil {
			return nil, err
		}
		equations = append(equations, Output{part.Label(part.Target), parsed})
	}
	return equations, nil
}

// Outputs turns the model's equations into what it predicts. Log-odds become probabilities, and those of several
// classes add up to 1.
func (m *Model) Outputs(equations []Output) ([]Output, error) {
	outputs := slices.Clone(equations)
	if m.Classes == nil {
		if len(outputs) == 1 {
			outputs[0].Name = "prediction"
		}
		for i, part := range m.Targets {
			if part.Class != "" { // The probability of a 1 is the value that the target is expected to have.
				outputs[i] = Output{part.Target, probability(equations[i].Tree)}
			}
		}
		return outputs, nil
	}
	var total tree.Tree
	for i, part := range m.Parts() {
		outputs[i] = Output{"p_" + part.Class, probability(equations[i].Tree)}
		total = append(total, outputs[i].Tree...)
		if i > 0 {
			total = total.Push(tree.Add)
		}
		if 2*len(total) > tree.MaxNodes {
			return nil, errors.New("the classes' formulas are too long to be combined; take one at a time with --target")
		}
	}
	for i := 0; i < len(outputs) && m.Targets != nil; i++ {
		outputs[i].Tree = tree.Call(tree.Div, outputs[i].Tree, total)
	}
	return outputs, nil
}

func probability(logOdds tree.Tree) tree.Tree {
	const steepest = 700 // beyond which the exponential overflows
	odds := tree.Call(tree.Exp, tree.Call(tree.Min, tree.Call(tree.Neg, logOdds), tree.Constant(steepest)))
	return tree.Call(tree.Div, tree.Constant(1), tree.Call(tree.Add, tree.Constant(1), odds))
}
