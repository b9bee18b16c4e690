package regression

import (
	"io"

	"github.com/gpreg/gpreg/datasets"
	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/gp"
	"github.com/gpreg/gpreg/internal/recipe"
)

// Options say what to fit. The zero value fits the last numeric column to the others.
type Options struct {
	Columns
	// Kinds asks for kinds of fit by their flags, as in {"group": "batch"} or {"ode": "t"}. A switch has the value "true".
	// Classes and several targets follow from the targets.
	Kinds map[string]string
	Loss  string // as in gp.Data
	Units Units

	// Holdout is the share of the rows to test on, which are random unless HoldsOutLast is set. Test has other rows instead.
	Holdout      float64
	HoldsOutLast bool
	Test         *Source

	Guesses   []string // formulas to start from, for a lone equation
	Bootstrap int      // how many resamples to fit, in half of any time limit

	// Search has the settings of the search. An evaluation uses only Define and DimensionlessConstants.
	Search  gp.Options
	Version string // of the program, for the model
}

// Columns says how a table is read, and which of its rows and columns are used. A column is given by its name, its
// variable or its number from 1.
//
//	datasets.Options
//	Names                     []string // for the columns, in place of any header
//	Targets, Features, Ignore []string
//	Categories                []string // columns to read as categories, whatever they hold
//	Derive                    []Derivation
//	Where                     string // a condition on the rows
//	HeldGroup                 string // a column whose groups are held out whole
//	model.Auxiliary                  // the columns of weights, error bars, groups and times
type Columns = recipe.Choice

// Derivation is a column that is computed from others. Its fields are Name and Formula.
type Derivation = recipe.Derivation

// UsageError is a mistake in the options, as opposed to one in a file.
type UsageError = recipe.UsageError

// Validate returns the first fault that can be found in the options of a fit without its data, as a UsageError.
func (o Options) Validate() error {
	switch err := o.Search.Validate(); {
	case err != nil:
		return recipe.Usagef("%w", err)
	case !(0 <= o.Holdout && o.Holdout < 1):
		return recipe.Usagef("--holdout must be a share between 0 and 1, such as 0.2")
	case o.Holdout != 0 && o.Test != nil:
		return recipe.Usagef("--holdout and --test both give rows to test on; use one")
	}
	if flag := unknownKind(o.Kinds); flag != "" {
		return recipe.Usagef("there is no kind of fit called %q", flag)
	}
	return nil
}

// Source is a table in any format that package datasets reads.
type Source struct {
	Name string // a path, or - for standard input
	Open func() (io.ReadCloser, error)
}

// NewSource returns the table in a reader, which is read once and is not closed.
func NewSource(name string, content io.Reader) Source {
	return Source{name, func() (io.ReadCloser, error) { return io.NopCloser(content), nil }}
}

// label is what messages call the source.
func (s Source) label() string {
	if s.Name == "-" {
		return "standard input"
	}
	return s.Name
}

// NewReader opens the table as a model's own was read, wherever options and names leave that open.
// An empty model leaves it all to the file.
func (s Source) NewReader(saved *model.Model, options datasets.Options, names []string) (
	reader *datasets.Reader, closeAll func(), err error) {
	file, err := s.Open()
	if err != nil {
		return nil, nil, err
	}
	if reader, err = saved.NewReader(s.label(), file, options, names); err != nil {
		file.Close()
		return nil, nil, err
	}
	closeAll = func() { file.Close(); reader.Close() }
	if options.Sheet != "" && reader.Layout().Format != "xlsx" {
		closeAll()
		return nil, nil, recipe.Usagef("--sheet is for workbooks, and %s is not one; leave it out", s.label())
	}
	return reader, closeAll, nil
}
