package synth

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/internal/recipe"
	"github.com/gpreg/gpreg/internal/spell"
)

// Spec holds the flags of gpreg data that describe a table.
type Spec struct {
	Variables []Variable
	Target    string
	Noise     *float64
	NoiseKind string
	Seed      uint64
}

func (s *Spec) index(name string) int {
	return slices.IndexFunc(s.Variables, func(v Variable) bool { return v.Name == name })
}

// AddVariable parses the value of a --var.
func (s *Spec) AddVariable(text string) error {
	v, err := ParseVariable(text)
	if err == nil && s.index(v.Name) >= 0 {
		return errors.New(v.Name + " is given twice; keep one")
	}
	s.Variables = append(s.Variables, v)
	return err
}

// adopt puts a benchmark's variables first, with any range that the user has changed.
func (s *Spec) adopt(benchmark Benchmark) {
	var variables []Variable
	for text := range strings.FieldsSeq(benchmark.Variables) {
		v, _ := ParseVariable(text) // A test parses them all.
		if at := s.index(v.Name); at >= 0 {
			v = s.Variables[at]
			s.Variables = slices.Delete(s.Variables, at, at+1)
		}
		variables = append(variables, v)
	}
	s.Variables, s.Target = append(variables, s.Variables...), cmp.Or(s.Target, benchmark.Target)
}

// Table returns the table of a formula, or of the benchmark that text names.
func (s *Spec) Table(text string) (t *Table, err error) {
	for _, benchmark := range Benchmarks() {
		if strings.EqualFold(text, benchmark.Name) && s.index(text) < 0 {
			s.adopt(benchmark)
			text = benchmark.Formula
			break
		}
	}
	t = &Table{Variables: s.Variables, Seed: s.Seed, Noise: *cmp.Or(s.Noise, new(0.0)), NoiseKind: cmp.Or(s.NoiseKind, Spread)}
	usualTarget := "y"
	if s.index(usualTarget) >= 0 {
		usualTarget = "target"
	}
	target := cmp.Or(recipe.Unquote(s.Target), usualTarget)
	switch {
	case len(s.Variables) == 0:
		return nil, fmt.Errorf("%.60q is no benchmark of gpreg data list; "+
			"if it is a formula, give each variable a range, as in --var x=-5:5", text)
	case s.index(target) >= 0:
		return nil, fmt.Errorf("%s is both a variable and the target; give --target another name", target)
	case t.Noise < 0:
		return nil, errors.New("--noise cannot be negative; use a share such as 0.01")
	case s.Noise == nil && s.NoiseKind != "":
		return nil, errors.New("--noise-kind would have no effect; add --noise 0.01")
	}
	for _, v := range s.Variables {
		t.columns = append(t.columns, v.Name)
	}
	if t.Formula, err = formulas.Parse(text, t.columns); errors.Is(err, formulas.ErrUnknownName) {
		err = fmt.Errorf("%w (each variable needs a --var)", err)
	}
	t.columns = append(t.columns, target)
	return t, err
}

// Notes say what a prepared table of a Spec will hold.
func (t *Table) Notes() []string {
	noise := ""
	if t.Noise > 0 && t.NoiseKind == Relative {
		noise = fmt.Sprintf(" noise of %.4g%% of each value and", 100*t.Deviation)
	} else if t.Noise > 0 {
		noise = fmt.Sprintf(" noise of standard deviation %.4g and", t.Deviation)
	}
	target, formula := t.columns[len(t.Variables)], formulas.Format(t.Formula, t.columns)
	notes := []string{fmt.Sprintf("Making %s = %s, with%s seed %d.", target, formula, noise, t.Seed)}
	var unused []string
	for j, v := range t.Variables {
		if t.Formula.Uses(j) == 0 {
			unused = append(unused, v.Name)
		}
	}
	if unused != nil {
		notes = append(notes, fmt.Sprintf("The formula does not use %s.", strings.Join(unused, ", ")))
	}
	return notes
}

// Write prints rows of a prepared table of a Spec, with the separator between cells.
func (t *Table) Write(ctx context.Context, w io.Writer, rows int, separator byte, withHeader bool) (err error) {
	out := bufio.NewWriterSize(w, 64<<10)
	var line []byte
	endLine := func() {
		line[len(line)-1] = '\n'
		_, err = out.Write(line)
		line = line[:0]
	}
	if withHeader {
		for _, name := range t.columns {
			line = append(spell.AppendCell(line, name), separator)
		}
		endLine()
	}
	for t.Draws-t.Skipped < rows && err == nil && ctx.Err() == nil {
		if row := t.Next(); row != nil {
			for _, value := range row {
				line = append(spell.Number(value).AppendTo(line), separator)
			}
			endLine()
		}
	}
	return cmp.Or(err, out.Flush(), ctx.Err())
}
