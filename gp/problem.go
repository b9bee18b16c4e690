package gp

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/gp/internal/grouped"
	"github.com/gpreg/gpreg/gp/internal/loss"
	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/gp/internal/rules"
	"github.com/gpreg/gpreg/tree"
)

// newProblem prepares a table for a search. The data and the options must each be valid, but may disagree.
func newProblem(given Data, o Options) (p *problem.Problem, err error) {
	data := given.counted()
	vocabulary := formulas.Vocabulary{Variables: data.names()}
	vocabulary.Definitions, _ = formulas.Define(o.Define)
	ops := o.Operators&^vocabulary.Definitions.Hidden() | vocabulary.Definitions.Ops()
	p = problem.AsGiven(data.table(), data.Target, ops, o.MaxSize)
	if o.Engine == "guided" {
		p.Scanned = o.ScanOperators &^ vocabulary.Definitions.Hidden() &^ ops
		p.Ops |= p.Scanned
	}
	p.Objective, p.KnownError, p.InfersNoise = data.measure(), data.Noise, data.infersNoise()
	p.Groups, p.Definitions = data.Groups, vocabulary.Definitions
	p.DistinctRows = min(cmp.Or(data.IndependentRows, p.Rows()), p.Rows())
	if o.Engine == "classic" && (data.Groups != nil || data.Units != nil) {
		return nil, errors.New("--group and --units need the guided engine, and so * among --ops; " +
			"leave them out, or pass --units none")
	}
	if err := cmp.Or(setGroups(p, given.Groups), setTemplate(p, vocabulary, o.Template)); err != nil {
		return nil, err
	}
	if p.Objective.Kind == loss.Logistic && p.Target.Deviation == 0 {
		return nil, errors.New("every row is of one class; add rows of another")
	}
	// An origin is a number with a unit, and lengthens each argument that holds it, so these rules may forbid it.
	p.KeepsOrigins = o.KeepsOrigins || o.DimensionlessConstants || len(o.MaxArgument) > 0
	p.Settle()

	table := rules.Table{Names: vocabulary.Variables, Box: p.Box, Definitions: p.Definitions}
	if table.Dimensions, err = data.dimensions(o.DimensionlessConstants); err != nil {
		return nil, err
	} else if o.DimensionlessConstants && table.Dimensions == nil {
		return nil, errors.New("--dimensionless-constants needs the columns' units; add --units")
	}
	if p.Rules, err = rules.New(o.rules(), table); err != nil {
		return nil, err
	}
	for _, text := range data.Guesses {
		if err := addGuess(p, vocabulary, text, given); err != nil {
			return nil, fmt.Errorf("--guess %.60q: %w", text, err)
		}
	}
	if p.Objective.IsQuadratic() && !p.Objective.IsPlain() {
		p = p.ReweightedAt(data.Target)
	}
	return p, nil
}

func setGroups(p *problem.Problem, given []int) error {
	if p.Groups == nil {
		return nil
	}
	rows := make([][]int, slices.Max(given)+1)
	copy(rows, grouped.Split(p.Groups))
	if empty := slices.IndexFunc(rows, func(own []int) bool { return own == nil }); empty >= 0 {
		return fmt.Errorf("group %d has no rows with a weight above 0; leave it out with --where", empty)
	}
	p.GroupCount = len(rows)
	return nil
}

func setTemplate(p *problem.Problem, vocabulary formulas.Vocabulary, text string) (err error) {
	if text == "" {
		return nil
	}
	p.Template, err = vocabulary.ParseTemplate(text)
	switch t := p.Template; {
	case err != nil && strings.Contains(text, "="):
		err = errors.New("write only what follows the =, and name the target with --target")
	case errors.Is(err, formulas.ErrUnknownName):
		err = fmt.Errorf("%w (an unknown constant is written c())", err)
	case err != nil:
	case !slices.ContainsFunc(t.Holes, func(h tree.Hole) bool { return len(h.Variables) > 0 }):
		err = errors.New("it has no unknown function of a column, such as f(x), so there is nothing to search for; " +
			"to tune a formula's constants, use gpreg eval --refit")
	case t.Body.Size() > p.MaxSize:
		err = fmt.Errorf("it has size %d already; raise --max-size", t.Body.Size())
	case p.Target.Deviation == 0:
		err = errors.New("the target never varies, so it cannot show the unknown parts; leave out the template")
	}
	if err != nil {
		return fmt.Errorf("--template %.60q: %w", text, err)
	}
	return nil
}

func addGuess(p *problem.Problem, vocabulary formulas.Vocabulary, text string, given Data) error {
	fitted, err := parseGuess(vocabulary, text, p.GroupCount)
	if err != nil {
		return err
	}
	guess := fitted.InGroup(len(p.Features), 0)
	for _, node := range guess {
		if node.Op.Arity() > 0 && node.Op != tree.Neg && !p.Ops.Has(node.Op) {
			return fmt.Errorf("it uses %v, which the search may not; add --add-ops '%[1]v'", node.Op)
		}
	}
	priced, _ := p.Rules.Price(guess)
	switch undefined := slices.IndexFunc(p.Predict(fitted), math.IsNaN); {
	case p.Template != nil:
		return errors.New("a guess is a whole formula, which need not follow --template; use one of them")
	case guess.Size() > p.MaxSize:
		return fmt.Errorf("it has size %d; raise --max-size", guess.Size())
	case priced.Size() > p.MaxSize:
		return fmt.Errorf("it has size %d with the numbers that its units need; raise --max-size", priced.Size())
	case undefined >= 0:
		const cause = "the guess has no value; change it, or leave such rows out with --where"
		return &RowError{Row: given.countedRows()[undefined], Cause: cause}
	}
	p.Guesses = append(p.Guesses, fitted)
	return nil
}

// parseGuess reads a formula, and after it any constants by group, as in k*x; k=1,2.5.
func parseGuess(vocabulary formulas.Vocabulary, text string, groups int) (guess problem.Fitted, err error) {
	parts := strings.Split(text, ";")
	for _, part := range parts[1:] {
		name, list, _ := strings.Cut(part, "=")
		var values []float64
		for item := range strings.SplitSeq(list, ",") {
			if value, err := strconv.ParseFloat(strings.TrimSpace(item), 64); err == nil && value-value == 0 {
				values = append(values, value)
			}
		}
		name = strings.TrimSpace(name)
		if len(values) != groups || strings.Count(list, ",") != groups-1 || slices.Contains(vocabulary.Variables, name) {
			return guess, fmt.Errorf("after a ; comes a new name and a number for each of the %d groups of --group, "+
				"as in k*x; k=1,2.5", groups)
		}
		vocabulary.Variables = append(slices.Clip(vocabulary.Variables), name)
		guess.PerGroup = append(guess.PerGroup, values)
	}
	if guess.Tree, err = vocabulary.Parse(parts[0]); err != nil && strings.Contains(parts[0], "=") {
		err = errors.New("write only what follows the =")
	}
	return guess, err
}
