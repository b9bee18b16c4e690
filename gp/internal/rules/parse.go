package rules

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gpreg/gpreg/gp/internal/interval"
	"github.com/gpreg/gpreg/internal/suggest"
	"github.com/gpreg/gpreg/tree"
)

// Text is the rules as their flags spell them.
type Text struct {
	Costs, MaxNesting, MaxArgument []string
	Exponents, Bounds              string
	MaxCost                        int
	Require, Rising, Falling       []string
	Positive                       bool
}

// Table is what rules need to know of the data. With no names, New checks only how the rules are spelt.
type Table struct {
	Names       []string
	Box         func() interval.Box
	Definitions tree.Definitions
	Dimensions  *Dimensions
}

// New reads rules. Its errors name the flags.
func New(text Text, table Table) (*Set, error) {
	s := &Set{Definitions: table.Definitions, maxCost: text.MaxCost}
	if d := table.Dimensions; d != nil {
		s.Dimensions = d.bare(table.Definitions)
	}
	variable := func(list *[]int) func(string) error {
		return func(name string) error {
			j, err := table.variable(name)
			*list = append(*list, j)
			return err
		}
	}
	for _, flag := range []struct {
		name  string
		kind  Kinds
		items []string
		read  func(string) error
	}{
		{"cost", 0, text.Costs, func(item string) error { return s.addCost(item, table) }},
		{"max-nesting", Nesting, text.MaxNesting, s.addNesting},
		{"max-argument", Argument, text.MaxArgument, s.addArgument},
		{"exponents", Exponents, given(text.Exponents), func(r string) error { return parseRange(r, &s.exponents) }},
		{"bounds", Bounds, given(text.Bounds), func(item string) error { return parseRange(item, &s.bounds) }},
		{"require", Required, text.Require, variable(&s.Required)},
		{"rising", Rising, text.Rising, variable(&s.rising)},
		{"falling", Falling, text.Falling, variable(&s.falling)},
	} {
		for _, item := range flag.items {
			if err := flag.read(strings.TrimSpace(item)); err != nil {
				return nil, fmt.Errorf("--%s %.60q: %w", flag.name, item, err)
			}
			s.Kinds |= flag.kind
		}
	}
	isStrict := s.Dimensions != nil && s.Dimensions.IsStrict
	for kind, isGiven := range map[Kinds]bool{Positive: text.Positive, Cost: text.MaxCost > 0, Units: isStrict} {
		if isGiven {
			s.Kinds |= kind
		}
	}
	if s.Kinds&OfShape != 0 && table.Box != nil {
		s.box = table.Box()
	}
	return s, text.contradiction(s)
}

func (text Text) contradiction(s *Set) error {
	if text.MaxCost < 0 {
		return errors.New("--max-cost must be positive")
	}
	for _, name := range text.Rising {
		if slices.Contains(text.Falling, name) {
			return fmt.Errorf("--rising and --falling both name %.60s; keep one", name)
		}
	}
	if text.Positive && text.Bounds != "" && s.bounds.High <= 0 {
		return errors.New("--bounds allows no value that is --positive; change one of them")
	}
	return nil
}

func given(text string) []string {
	if text == "" {
		return nil
	}
	return []string{text}
}

func (t Table) variable(name string) (int, error) {
	j := slices.Index(t.Names, name)
	if j < 0 && t.Names != nil {
		return 0, fmt.Errorf("the search has no such variable; %s", suggest.Name(name, t.Names))
	}
	return max(j, 0), nil
}

func parseRange(text string, r *Range) error {
	low, high, isPair := strings.Cut(text, ":")
	var lowErr, highErr error
	r.Low, lowErr = strconv.ParseFloat(cmp.Or(strings.TrimSpace(low), "-inf"), 64)
	r.High, highErr = strconv.ParseFloat(cmp.Or(strings.TrimSpace(high), "inf"), 64)
	if !isPair || lowErr != nil || highErr != nil || !(r.Low <= r.High) || math.IsInf(r.Low, 0) && math.IsInf(r.High, 0) {
		return errors.New("write LOW:HIGH with the lower first, such as 0:1, or 0: for no upper limit")
	}
	return nil
}

// operators reads the name of an operator, or "function" for all that take one argument.
func (s *Set) operators(name string) (set tree.OpSet, err error) {
	if op, ok := s.Definitions.Find(strings.TrimSpace(name)); ok {
		return tree.NewOpSet(op), nil
	}
	names := []string{"function"}
	for _, op := range (tree.AllOps() | s.Definitions.Ops()).Ops() {
		if names = append(names, s.Definitions.NameOf(op)); op.Arity() == 1 {
			set |= tree.NewOpSet(op)
		}
	}
	if strings.TrimSpace(name) != "function" {
		return 0, fmt.Errorf("unknown operator %.40q; %s", name, suggest.Name(name, names))
	}
	return set, nil
}

func count(text string, least int) (int, bool) {
	const most = 1000
	n, err := strconv.Atoi(strings.TrimSpace(text))
	return n, err == nil && n >= least && n <= most
}

func (s *Set) addCost(item string, table Table) error {
	name, number, _ := strings.Cut(item, "=")
	cost, ok := count(number, 0)
	if name = strings.TrimSpace(name); !ok {
		return errors.New("write NAME=COST with a whole number from 0 to 1000, such as sin=3, x=2, constant=2 or variable=1")
	}
	if s.costs == nil {
		s.costs = &costs{variables: map[int]int{}}
	}
	ops, err := s.operators(name)
	switch {
	case slices.Contains(table.Names, name):
		s.costs.variables[slices.Index(table.Names, name)] = cost - 1
		return nil
	case name == tree.Const.String():
		ops = tree.NewOpSet(tree.Const)
	case name == tree.Var.String():
		ops = tree.NewOpSet(tree.Var)
	case err != nil && table.Names != nil:
		known := append([]string{"constant", "variable", "function"}, table.Names...)
		return fmt.Errorf("that is no operator or variable; %s", suggest.Name(name, known))
	}
	for _, op := range ops.Ops() {
		s.costs.ops[op] = cost - 1
	}
	return nil
}

func (s *Set) addNesting(item string) error {
	pair, number, hasNumber := strings.Cut(item, "=")
	outer, inner, isPair := strings.Cut(pair, ":")
	levels, ok := count(number, 0)
	if !isPair || hasNumber && !ok {
		return errors.New("write OUTER:INNER=LEVELS, such as sin:sin=0 or function:function=1")
	}
	outers, outerErr := s.operators(outer)
	inners, innerErr := s.operators(inner)
	s.nestings = append(s.nestings, nesting{outers, inners, levels})
	return cmp.Or(outerErr, innerErr)
}

func (s *Set) addArgument(item string) error {
	name, number, _ := strings.Cut(item, "=")
	size, ok := count(number, 1)
	if !ok && strings.TrimSpace(number) != tree.Const.String() {
		return errors.New("write OPERATOR=SIZE, such as exp=5, or ^=constant")
	}
	ops, err := s.operators(name)
	s.arguments = append(s.arguments, argument{ops, size})
	return err
}
