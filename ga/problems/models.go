package problems

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/internal/recipe"
	"github.com/gpreg/gpreg/internal/suggest"
	"github.com/gpreg/gpreg/tree"
)

// addModel gives a model's name its formula, and a meaning to each of its variables.
func (s *symbols) addModel(m Model) (err error) {
	if m.Model == nil {
		return errors.New("it has no model; read one with model.Read")
	}
	named := s.byName[m.Name]
	if named.formula, err = m.Model.Tree(m.Model.Best); err != nil {
		return err
	}
	named.reads = recipe.Names(m.Model.Variables)
	for _, v := range m.Model.Variables {
		add := s.addNumber
		if v.Level != "" {
			add = s.addIndicator
		}
		if err := add(m, v); err != nil {
			return err
		}
	}
	return nil
}

// addNumber adds a model's numeric variable. A name that exists keeps its meaning, so one model may feed another.
func (s *symbols) addNumber(m Model, v model.Variable) error {
	ends, hasRange := m.Model.Ranges[v.Name]
	text, parsed, reads := derivation(m.Model, v)
	sym, meaning := s.byName[v.Name], "number "+v.Origin+" "+text
	if sym == nil {
		sym = s.add(&symbol{Variable: Variable{Name: v.Name, Low: ends[0], High: ends[1]}, role: input, meaning: meaning})
		if parsed != nil {
			sym.role, sym.formula, sym.reads = derived, parsed, reads
		}
	}
	if text != "" && sym.role != derived && sym.role != set && sym.role != computed {
		sym.caution = fmt.Sprintf("%s of the model %s was derived as %s, but varies by itself here; "+
			"constrain it, or fix it with --set", v.Name, m.Name, text)
	}
	switch {
	case sym.role >= input && sym.meaning != meaning:
		sym.fault = errAmbiguous(m, v.Name)
	case sym.role == input && !hasRange:
		sym.fault = fmt.Errorf("--model %s does not record the range of %s; give it, as in --var %[2]s=0:1", m.Name, v.Name)
	case sym.role == input:
		sym.Low, sym.High = max(sym.Low, ends[0]), min(sym.High, ends[1])
		if sym.Low > sym.High {
			sym.fault = fmt.Errorf("--model %s was trained on %s from %.7g to %.7g, which no other model's range meets; "+
				"give one with --var", m.Name, v.Name, ends[0], ends[1])
		}
	case sym.role == derived || sym.role == computed:
	case sym.Length > 0 || sym.Levels != nil:
		return fmt.Errorf("its variable %s is one number, and %s gives it something else; "+
			"give it one, as in %[2]s %[1]s=%[3]g", v.Name, roleFlags[sym.role], ends[0])
	default:
		sym.meaning = meaning
		if sym.role == set {
			sym.Low, sym.High = sym.numbers[0], sym.numbers[0]
		}
		if sym.role <= set && hasRange && (sym.Low < ends[0] || sym.High > ends[1]) {
			s.warn("extrapolation", "%s %s goes outside %.7g to %.7g, on which the model %s was trained; "+
				"trust it less there", roleFlags[sym.role], v.Name, ends[0], ends[1], m.Name)
		}
	}
	return nil
}

func errAmbiguous(m Model, name string) error {
	return fmt.Errorf("--model %s means something else by %s than an earlier model does; "+
		"rename that column, and fit one of them again", m.Name, name)
}

// derivation returns the text from which a variable was derived, if it was. If that is a plain
// formula of the model's other variables, it also returns its tree, and the names of its columns.
func derivation(m *model.Model, v model.Variable) (text string, parsed tree.Tree, reads []string) {
	columns := slices.Clone(m.Reading.Inputs)
	for _, d := range m.Reading.Derive {
		if d.Name == v.Column {
			text = d.Formula
			break
		}
		columns = append(columns, model.Variable{Name: d.Name, Column: d.Name})
	}
	parsed, err := formulas.Parse(text, recipe.Names(columns))
	if err != nil {
		return text, nil, nil
	}
	reads = make([]string, len(columns))
	for _, node := range parsed {
		if node.Op != tree.Var {
			continue
		}
		column := columns[node.Index]
		at := slices.IndexFunc(m.Variables, func(v model.Variable) bool {
			return v.Column == column.Column && v.Origin == column.Origin && v.Level == ""
		})
		if at < 0 {
			return text, nil, nil
		}
		reads[node.Index] = m.Variables[at].Name
	}
	return text, parsed, reads
}

// addIndicator ties an indicator to one variable for its whole category.
func (s *symbols) addIndicator(m Model, v model.Variable) error {
	category, err := s.addCategory(m, v.Column)
	if err != nil {
		return err
	}
	sym, meaning := s.byName[v.Name], category.Name+" is "+v.Level
	switch {
	case sym == nil:
		sym = s.add(&symbol{Variable: Variable{Name: v.Name}, role: indicator, meaning: meaning})
		sym.reads, sym.level = []string{category.Name}, v.Level
	case sym.role >= input && sym.meaning != meaning:
		sym.fault = errAmbiguous(m, v.Name)
	case sym.role == indicator:
	case sym.role == set && (slices.Equal(sym.numbers, []float64{0}) || slices.Equal(sym.numbers, []float64{1})):
		sym.meaning = meaning
		if !category.narrow(func(level string) bool { return (level == v.Level) == (sym.numbers[0] == 1) }) {
			return fmt.Errorf("--set %s leaves %s with no level; use only --set %[2]s=%s", v.Name, category.Name, v.Level)
		}
	default:
		return fmt.Errorf("%s is 1 where %s, and otherwise 0; leave it to the search, or fix it with --set %s=%s",
			v.Name, meaning, category.Name, v.Level)
	}
	return nil
}

func (s *symbols) addCategory(m Model, column string) (*symbol, error) {
	const meaning = "category"
	name, known := formulas.VariableNames([]string{column})[0], m.Model.Reading.Levels[column]
	if len(known) == 0 {
		return nil, fmt.Errorf("it does not record the levels of %q; fit it again", column)
	}
	category := s.byName[name]
	if category == nil {
		category = s.add(&symbol{Variable: Variable{Name: name, Levels: known}, role: input, meaning: meaning})
	} else if category.role == set && category.meaning == "" {
		// A level may look like a number, or like a slip in one.
		category.Levels, category.Length, category.numbers, category.fault = []string{category.level}, 0, nil, nil
	}
	switch {
	case category.role >= input && category.meaning != meaning:
		return nil, errAmbiguous(m, name)
	case category.Levels == nil || category.Length > 0:
		return nil, fmt.Errorf("%s is a category of %.60s; leave it to the search, or fix it as in --set %[1]s=%[3]s",
			name, strings.Join(known, ", "), known[0])
	}
	isKnown := func(level string) bool { return slices.Contains(known, level) }
	for _, level := range category.Levels {
		if category.role != input && !isKnown(level) {
			return nil, fmt.Errorf("it knows no %s %.40q, which %s gives; %s",
				name, level, roleFlags[category.role], suggest.Name(level, known))
		}
	}
	category.meaning = meaning
	if !category.narrow(isKnown) {
		category.fault = fmt.Errorf("--model %s shares no level of %s with an earlier model; fit them to like data",
			m.Name, name)
	}
	return category, nil
}

// narrow keeps some of a category's levels, unless none would be left.
func (v *Variable) narrow(keep func(level string) bool) bool {
	levels := slices.DeleteFunc(slices.Clone(v.Levels), func(level string) bool { return !keep(level) })
	if len(levels) > 0 {
		v.Levels = levels
		v.normalise()
	}
	return len(levels) > 0
}
