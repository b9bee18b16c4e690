package gp

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gpreg/gpreg/gp/internal/loss"
	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/category"
	"github.com/gpreg/gpreg/tree"
)

// Data is a table by column, with what is known of it. Every value must be finite. Only Features and Target are needed.
type Data struct {
	Features [][]float64
	Target   []float64
	Names    []string // of the features, in formulas and rules; the default is x1, x2 and so on
	// Categories stand for features of 0 and 1, which may then be nil. That saves memory where there are many levels.
	Categories []Category

	// Loss is one of Losses, huber:DELTA, quantile:SHARE, or an expression of target and prediction.
	// The default is squared, with the noise inferred unless there are weights or error bars. Naming it infers none.
	Loss    string
	Weights []float64 // multiply each row's loss; a row of weight 0 is left out of every figure
	Sigmas  []float64 // are error bars, which divide each row's residual

	// Groups numbers each row's experiment, from 0 with no gaps. Groups share a form, and may differ in constants.
	Groups []int
	// Units has one for each feature and then the target's, such as km or m/s^2.
	Units []string
	// Guesses are formulas to start from. The best formula has no greater loss than any that obeys the rules.
	// One may end with constants by group, as in k*x; k=1,2.5.
	Guesses []string

	// For a target that was estimated, Noise is its root mean square error, and
	// IndependentRows is how many of its rows are worth one measurement each.
	Noise           float64
	IndependentRows int
	// SourceHash, if set, identifies the measurements that the table was estimated from. A checkpoint and a result then
	// know the table by that, since estimates are rounded differently on another kind of processor.
	SourceHash string
}

// Category is a column of codes that stands for some neighbouring features: feature First+k is 1 on the rows whose
// code is k, and 0 on the others. Its fields are First, Levels (the number of features) and Codes (one for each row).
type Category = category.Category

func (d Data) table() category.Table {
	return category.Table{Columns: d.Features, Categories: d.Categories}
}

// withEveryColumn returns the data with no categories, and a column for each of their features.
func (d Data) withEveryColumn() Data {
	features := make([][]float64, len(d.Features))
	for j := range features {
		features[j] = d.table().Column(j)
	}
	d.Features, d.Categories = features, nil
	return d
}

// Losses lists the built-in losses, the default first. Logistic fits the log-odds of a target of 0 and 1.
func Losses() []string { return loss.Names() }

// ValidateLoss returns any fault in the spelling of a loss.
func ValidateLoss(text string) error {
	_, err := loss.Parse(text)
	return err
}

// RowError says that a row's target, weight or error bar rules a search out.
// Its fields are Row, from 0, and Cause.
type RowError = loss.RowError

// Hash identifies the numbers and how they are weighed, whatever file they came from.
func (d Data) Hash() string {
	hash, chunk := sha256.New(), make([]byte, 0, 8<<10)
	columns := append(d.table().Compact(), d.Target)
	if d.Weights != nil || d.Sigmas != nil {
		columns = append(columns, d.Weights, d.Sigmas)
	}
	for _, column := range columns {
		hash.Write(binary.LittleEndian.AppendUint64(chunk, uint64(len(column))))
		for values := range slices.Chunk(column, cap(chunk)/8) {
			filled := chunk
			for _, value := range values {
				filled = binary.LittleEndian.AppendUint64(filled, math.Float64bits(value))
			}
			hash.Write(filled)
		}
	}
	if l, _ := loss.Parse(d.Loss); l.Kind != loss.Squared || d.Groups != nil || d.Units != nil {
		fmt.Fprintln(hash, l, d.Groups, d.Units)
	}
	for _, c := range d.Categories {
		fmt.Fprintln(hash, c.First, c.Levels)
	}
	return fmt.Sprintf("sha256:%x", hash.Sum(nil))
}

func (d Data) names() []string {
	names := d.Names
	for j := len(names); j < len(d.Features); j++ {
		names = append(names, fmt.Sprint("x", j+1))
	}
	return names
}

// infersNoise is true unless the data says how to weigh its rows.
func (d Data) infersNoise() bool {
	return d.Loss == "" && d.Weights == nil && d.Sigmas == nil && d.Noise == 0 && d.IndependentRows == 0
}

// measure returns the loss on the rows of valid data.
func (d Data) measure() loss.Measure {
	l, _ := loss.Parse(d.Loss)
	return loss.Measure{Loss: l, Target: d.Target, Weights: d.Weights, Sigmas: d.Sigmas}.Tallied(d.table().Compact())
}

// pick returns some rows, which may repeat.
func (d Data) pick(rows []int) Data {
	table := d.table().Map(func(values []float64) []float64 { return loss.Gather(values, rows) })
	d.Features, d.Categories = table.Columns, table.Categories
	d.Target, d.Groups = loss.Gather(d.Target, rows), loss.Gather(d.Groups, rows)
	d.Weights, d.Sigmas = loss.Gather(d.Weights, rows), loss.Gather(d.Sigmas, rows)
	return d
}

// counted returns valid data without its rows of no weight, which must not set a scale or a range either.
func (d Data) counted() Data {
	if !slices.Contains(d.Weights, 0) {
		return d
	}
	return d.pick(d.countedRows())
}

func (d Data) countedRows() []int { return loss.WeightedRows(d.Weights, len(d.Target)) }

// Validate returns the first fault in the numbers, or a *RowError for the first row that the loss cannot weigh.
// There need be no features.
func (d Data) Validate() error { return d.validateFor(tree.Constant(0), nil) }

func (d Data) validate() error {
	if len(d.Target) == 0 {
		return errors.New("the data has no rows")
	}
	if len(d.Features) == 0 {
		return errors.New("the data has no features")
	}
	if len(d.Features) > batch.MaxVariables {
		return fmt.Errorf("the data has %d features, and the limit is %d; choose some with --features",
			len(d.Features), batch.MaxVariables)
	}
	for _, c := range d.Categories {
		isForeign := func(code float64) bool { return code < 0 || code >= float64(c.Levels) || code != math.Trunc(code) }
		isInPlace := c.First >= 0 && c.First+c.Levels <= len(d.Features) && len(c.Codes) == len(d.Target)
		if !isInPlace || slices.ContainsFunc(c.Codes, isForeign) {
			return errors.New("a category must lie among the features, " +
				"and have for each row a whole code from 0 that is below its Levels")
		}
	}
	columns := append(slices.Clip(d.Features), d.Target)
	faults := make([]int, len(columns))
	problem.PoolFor(columns).All(len(columns), func(j int) {
		faults[j] = slices.IndexFunc(columns[j], func(x float64) bool { return x-x != 0 })
	})
	for j, column := range columns {
		name := fmt.Sprint("feature ", j)
		if j == len(d.Features) {
			name = "the target"
		}
		if column == nil && d.table().Find(j) != nil {
			continue
		} else if len(column) != len(d.Target) {
			return fmt.Errorf("%s has %d rows, and the target has %d", name, len(column), len(d.Target))
		}
		if row := faults[j]; row >= 0 {
			return fmt.Errorf("%s is %g in row %d; leave that row out", name, column[row], row)
		}
	}
	return d.validateWeighing()
}

func (d Data) validateWeighing() error {
	l, err := loss.Parse(d.Loss)
	rows := len(d.Target)
	switch {
	case err != nil:
		return fmt.Errorf("--loss %.60q: %w", d.Loss, err)
	case d.Weights != nil && len(d.Weights) != rows, d.Sigmas != nil && len(d.Sigmas) != rows,
		d.Groups != nil && len(d.Groups) != rows:
		return errors.New("the weights, the error bars and the groups must each have a value for every row, or be nil")
	case d.Groups != nil && slices.Min(d.Groups) < 0:
		return errors.New("the groups must be numbered from 0")
	case d.Sigmas != nil && !l.TakesSigmas():
		return fmt.Errorf("--sigma divides the residuals, and --loss %.60v is not of those alone; "+
			"use --weights, or another loss", l)
	}
	if err := d.measure().Check(); err != nil {
		return err
	}
	if d.Weights != nil && slices.Max(d.Weights) == 0 {
		return errors.New("every weight is 0; give some rows more")
	}
	return nil
}
