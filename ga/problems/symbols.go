package problems

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gpreg/gpreg/ga"
	"github.com/gpreg/gpreg/ga/internal/formula"
	"github.com/gpreg/gpreg/internal/grammar"
	"github.com/gpreg/gpreg/internal/suggest"
	"github.com/gpreg/gpreg/tree"
)

// role is where a name gets its value.
type role int

const (
	declared  role = iota // by --var
	set                   // by --set
	output                // of a function or a command
	fitted                // a model
	input                 // of a model, and so a variable if it is used
	derived               // from a model's other variables
	indicator             // of a level of a category
)

var roleFlags = [...]string{declared: "--var", set: "--set", output: "Outputs", fitted: "--model"}

// symbol is a name that expressions may use.
type symbol struct {
	Variable // a word that is set is its only level
	role     role

	numbers []float64 // that are set
	formula tree.Tree // of a model or a derived variable
	reads   []string  // the columns of that formula, or an indicator's category
	level   string    // of an indicator

	meaning string // of a model's variable, which tells it from another model's of that name
	fault   error  // why it cannot be used
	caution string // a warning, if it is used

	isUsed, isOpen bool // the latter while those that it reads are being marked
	place          int  // of a variable's first gene, of an output after the genes, or of a model's result
	value          *formula.Value
}

// symbols are the names of a definition.
type symbols struct {
	list     []*symbol
	byName   map[string]*symbol
	warnings []ga.Warning
}

func (s *symbols) add(added *symbol) *symbol {
	s.list, s.byName[added.Name] = append(s.list, added), added
	return added
}

func (s *symbols) warn(code, format string, arguments ...any) {
	s.warnings = append(s.warnings, ga.Warning{Code: code, Message: fmt.Sprintf(format, arguments...)})
}

func (s *symbols) where(keep func(*symbol) bool) []*symbol {
	return slices.DeleteFunc(slices.Clone(s.list), func(one *symbol) bool { return !keep(one) })
}

func (s *symbols) withRole(r role) []*symbol {
	return s.where(func(one *symbol) bool { return one.role == r })
}

func namesOf(list []*symbol) (names []string) {
	for _, one := range list {
		names = append(names, one.Name)
	}
	return names
}

// newSymbols finds what each name of a definition means, and which of them are used.
func newSymbols(d *Definition) (*symbols, error) {
	s := &symbols{byName: map[string]*symbol{}}
	if err := s.declare(d); err != nil {
		return nil, err
	}
	for _, m := range d.Models {
		if err := s.addModel(m); err != nil {
			return nil, fmt.Errorf("--model %s: %w", m.Name, err)
		}
	}
	for _, own := range s.where(func(one *symbol) bool { return one.role <= fitted && one.meaning == "" }) {
		// A model's inputs and a command's fields are named by others, so they may be these.
		if slices.Contains([]string{"sum", "prod", "mean", "range"}, own.Name) {
			return nil, fmt.Errorf("%s %s: %w", roleFlags[own.role], own.Name, errTaken(own.Name))
		}
		if own.Levels != nil && d.Command == nil && (own.role == set || d.Function == nil) {
			return nil, fmt.Errorf("%s %s: %.40q is not a number, and no model has a category %[2]s; %[4]s", roleFlags[own.role], own.Name, own.Levels[0], s.remedyForWord(own.Name))
		}
	}
	for _, name := range d.names() {
		if s.byName[name] == nil && d.Command != nil {
			s.add(&symbol{Variable: Variable{Name: name}, role: output})
		}
		if err := s.use(s.byName[name]); err != nil {
			return nil, err
		}
	}
	unused := s.where(func(one *symbol) bool { return !one.isUsed })
	for _, m := range s.withRole(fitted) {
		if err := s.use(m); err != nil {
			return nil, err
		}
	}
	for _, one := range unused {
		if one.role == fitted {
			s.warn("unused", "no objective or constraint uses the model %s, so it is only reported", one.Name)
		} else if one.role == declared && d.Function == nil && d.Command == nil {
			s.warn("unused", "no objective or constraint uses the variable %s, so its value means nothing; use it, or remove it", one.Name)
		}
	}
	return s, nil
}

func (s *symbols) remedyForWord(name string) string {
	if categories := s.where(func(one *symbol) bool { return one.role == input && one.Levels != nil }); len(categories) > 0 {
		return suggest.Name(name, namesOf(categories))
	}
	return "write one such as 0.5 or 1e-3"
}

// names returns all that the expressions name.
func (d *Definition) names() (names []string) {
	for _, objective := range d.Objectives {
		names = append(names, grammar.NamesIn(objective.Expression)...)
	}
	for _, constraint := range d.Constraints {
		names = append(names, grammar.NamesIn(constraint)...)
	}
	return names
}

// declare adds the names that the user chose.
func (s *symbols) declare(d *Definition) error {
	var all []*symbol
	for _, v := range d.Variables {
		all = append(all, &symbol{Variable: v, role: declared})
	}
	for _, text := range d.Set {
		constant, err := parseSet(text)
		if err != nil {
			return fmt.Errorf("--set %.60q: %w", text, err)
		}
		all = append(all, constant)
	}
	for _, name := range d.Outputs {
		all = append(all, &symbol{Variable: Variable{Name: name}, role: output})
	}
	for _, m := range d.Models {
		all = append(all, &symbol{Variable: Variable{Name: m.Name}, role: fitted})
	}
	for _, one := range all {
		if err := one.check(); err != nil {
			return fmt.Errorf("%s %.60q: %w", roleFlags[one.role], one.Name, err)
		} else if earlier := s.byName[one.Name]; earlier != nil {
			return fmt.Errorf("%s %s: %s has already given that name; keep one", roleFlags[one.role], one.Name, roleFlags[earlier.role])
		}
		s.add(one).settle()
	}
	return nil
}

func parseSet(text string) (constant *symbol, err error) {
	name, value, _ := strings.Cut(text, "=")
	if name, value = strings.TrimSpace(name), strings.TrimSpace(value); name == "" || value == "" {
		return nil, errors.New("write feed=12.3, w=1,2,3 or sex=male")
	}
	constant = &symbol{Variable: Variable{Name: name}, role: set, level: value}
	if constant.numbers, err = parseNumbers(strings.Split(value, ",")); err != nil {
		constant.Levels = []string{value}
	} else if len(constant.numbers) > 1 {
		constant.Length = len(constant.numbers)
	}
	// A slip in a number must not pass for a word.
	if err != nil && !isWord(value) {
		constant.fault = fmt.Errorf("--set %.60q: %w", text, err)
	}
	return constant, nil
}

// use marks a symbol, if there is one, and all that it reads.
func (s *symbols) use(one *symbol) error {
	switch {
	case one != nil && one.isOpen:
		return fmt.Errorf("--model: %s is computed from itself; give the model another name, or fit it without that column", one.Name)
	case one == nil || one.isUsed:
		return nil
	case one.fault != nil:
		return one.fault
	case one.caution != "":
		s.warn("derived", "%s", one.caution)
	}
	one.isUsed, one.isOpen = true, true
	defer func() { one.isOpen = false }()
	if one.role == indicator {
		return s.use(s.byName[one.reads[0]])
	}
	for _, node := range one.formula {
		if node.Op == tree.Var {
			if err := s.use(s.byName[one.reads[node.Index]]); err != nil {
				return err
			}
		}
	}
	return nil
}

// checkSet finds a constant that is faulty, or that nothing takes. A command takes them all.
func (s *symbols) checkSet(hasCommand bool) error {
	for _, constant := range s.withRole(set) {
		if constant.fault != nil {
			return constant.fault
		}
		if !constant.isUsed && constant.meaning == "" && !hasCommand {
			remedy := "remove it"
			if known := s.where(func(one *symbol) bool { return one.role >= input || one.isUsed && one.role == declared }); len(known) > 0 {
				remedy = suggest.Name(constant.Name, namesOf(known))
			}
			return fmt.Errorf("--set %s: no expression or model uses that name; %s", constant.Name, remedy)
		}
	}
	return nil
}

// valueOf compiles a symbol that is used, once its genes have their places.
func (s *symbols) valueOf(one *symbol, b *formula.Builder) *formula.Value {
	if one.value != nil {
		return one.value
	}
	switch one.role {
	case output:
		one.value = formula.Genes(one.place, 0, nil)
	case fitted, derived:
		one.value, one.place = b.Keep(formula.Substitute(one.formula, func(i int) *formula.Value { return s.valueOf(s.byName[one.reads[i]], b) }))
	case indicator:
		category := s.byName[one.reads[0]]
		truths := make([]float64, len(category.Levels))
		if at := slices.Index(category.Levels, one.level); at >= 0 {
			truths[at] = 1
		}
		if one.value = formula.Scalar(truths[0]); len(truths) > 1 {
			one.value = formula.Genes(category.place, 0, truths)
		}
	case set:
		if one.value = formula.Scalar(one.numbers[0]); one.Length > 0 {
			one.value = formula.Vector(one.numbers)
		}
	default:
		one.value = one.compile(one.place)
	}
	return one.value
}

func (s *symbols) scope(b *formula.Builder) formula.Scope {
	return formula.Scope{Names: namesOf(s.list), Value: func(name string) (*formula.Value, error) {
		one := s.byName[name]
		if one.Levels == nil {
			return s.valueOf(one, b), nil
		}
		if levels := s.where(func(l *symbol) bool { return l.role == indicator && l.reads[0] == name }); len(levels) > 0 {
			return nil, fmt.Errorf("%s holds words; use one of its indicators, such as %s, which is 0 or 1", name, levels[0].Name)
		}
		return nil, fmt.Errorf("%s holds words; an expression takes only numbers", name)
	}}
}
