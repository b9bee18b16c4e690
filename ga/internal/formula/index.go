package formula

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gpreg/gpreg/internal/genetic"
	"github.com/gpreg/gpreg/tree"
)

// mostElements is the length of the longest vector that takes a pass for each element.
const mostElements = 1 << 16

var errNoVector = errors.New("only a vector takes [...], and this is one number; declare a vector as in x[20]=-5:5")

func list(entries []*Value) (*Value, error) {
	for _, entry := range entries {
		if entry.kind == matrix || entry.length != entries[0].length {
			return nil, fmt.Errorf("this list has %s and %s; give it only numbers, or only vectors of one length",
				entries[0].shape(), entry.shape())
		}
	}
	return ofRows(entries), nil
}

// whole reads a limit. A value beyond any vector's length is clamped, so that it fits an int32.
func whole(v *Value) (int, error) {
	if !v.isNumber() || !v.isWhole {
		return 0, errors.New("this needs a whole number that depends on no variable; write one such as 2")
	}
	return int(min(max(v.numbers[0], -2*genetic.MostVariables), 2*genetic.MostVariables)), nil
}

// count is range(n) or range(a, b).
func count(limits []*Value) (*Value, error) {
	for _, limit := range limits {
		if _, err := whole(limit); err != nil {
			return nil, err
		}
	}
	start, stop := 0.0, limits[len(limits)-1].numbers[0]
	if len(limits) == 2 {
		start = limits[0].numbers[0]
	}
	if !(stop-start >= 1 && stop-start <= genetic.MostVariables) {
		return nil, fmt.Errorf("a range holds from 1 to %d numbers; write one such as range(1, 11) for 1 to 10",
			genetic.MostVariables)
	}
	numbers := make([]float64, int(stop-start))
	for i := range numbers {
		numbers[i] = start + float64(i)
	}
	return Vector(numbers), nil
}

// placesOf checks an index of an axis of some length, and counts any negative places from its end.
func placesOf(index *Value, length int) (*Value, error) {
	last := float64(length - 1)
	switch isOutside := index.low < -last-1 || index.high > last; {
	case index.kind == matrix:
		return nil, fmt.Errorf("an index is a number or a vector, and this is %s; take one row of it", index.shape())
	case !index.isWhole && index.kind == constant:
		return nil, errors.New("an index is a whole number; write one such as 2")
	case !index.isWhole:
		return nil, fmt.Errorf("an index is a whole number, and this may not be; declare it as in k=0:%g:int, or use floor",
			last)
	case isOutside && index.isNumber():
		return nil, fmt.Errorf("the index %g is outside a vector of %d; use 0 to %g, or -1 for the last",
			index.low, length, last)
	case isOutside:
		return nil, fmt.Errorf("the index goes from %g to %g, and the places are 0 to %g; "+
			"narrow it, or shift it as in w[k - 1]", index.low, index.high, last)
	case index.low >= 0:
		return index, nil
	}
	isNegative := Apply(tree.Step, Apply(tree.Sub, Scalar(-1), index))
	return Apply(tree.Add, index, Apply(tree.Mul, isNegative, Scalar(float64(length)))), nil
}

// element is v[index], which is a row if v is a matrix.
func element(v, index *Value) (*Value, error) {
	if v.length == 0 {
		return nil, errNoVector
	}
	places, err := placesOf(index, v.height())
	switch {
	case err != nil:
		return nil, err
	case v.kind != matrix && places.isNumber():
		return v.at(int(places.low)), nil
	case places.isNumber():
		return v.args[int(places.low)], nil
	}
	cells, err := v.flattened()
	if err != nil {
		return nil, err
	} else if v.kind != matrix {
		return lookUp(cells, places), nil
	}
	columns, _ := count([]*Value{Scalar(float64(v.length))})
	rowAt := func(place *Value) *Value { return lookUp(cells, v.cellPlaces(place, columns)) }
	if places.length == 0 {
		return rowAt(places), nil
	}
	rows := places.elements()
	for i, place := range rows {
		rows[i] = rowAt(place)
	}
	return ofRows(rows), nil
}

// cell is m[i, j]. As in NumPy, two vectors give a cell for each pair of their elements.
func cell(m, i, j *Value) (*Value, error) {
	if m.kind != matrix {
		return nil, errNoMatrix(m)
	} else if i.length > 0 && j.length > 0 && i.length != j.length {
		return nil, fmt.Errorf("the indexes are vectors of %d and %d elements; give them one length, "+
			"or write D[i][:, j] for every pair", i.length, j.length)
	}
	i, err := placesOf(i, len(m.args))
	if err != nil {
		return nil, err
	} else if i.isNumber() {
		return element(m.args[int(i.low)], j)
	}
	if j, err = placesOf(j, m.length); err != nil {
		return nil, err
	}
	cells, err := m.flattened()
	if err != nil {
		return nil, err
	}
	return lookUp(cells, m.cellPlaces(i, j)), nil
}

// columnsOf applies a subscript to each row of a matrix, as in m[:, j].
func columnsOf(m *Value, subscript func(row *Value) (*Value, error)) (_ *Value, err error) {
	if m.kind != matrix {
		return nil, errNoMatrix(m)
	}
	rows := slices.Clone(m.args)
	for i := 0; i < len(rows) && err == nil; i++ {
		rows[i], err = subscript(rows[i])
	}
	if err != nil {
		return nil, err
	}
	return ofRows(rows), nil
}

func errNoMatrix(v *Value) error {
	return fmt.Errorf("only a matrix takes two indexes, and this is %s; give one", v.shape())
}

func (v *Value) cellPlaces(i, j *Value) *Value {
	return Apply(tree.Add, Apply(tree.Mul, i, Scalar(float64(v.length))), j)
}

// flattened returns all the elements, row by row, as a vector.
func (v *Value) flattened() (*Value, error) {
	switch {
	case v.kind == matrix && v.numbers != nil:
		return &Value{length: len(v.numbers), size: 1, span: v.span, numbers: v.numbers}, nil
	case v.kind != constant && v.Count() > mostElements:
		return nil, fmt.Errorf("an index that varies can choose among %d computed numbers, and these are %d; use fewer",
			mostElements, v.Count())
	case v.kind != matrix:
		return v, nil
	}
	var all []*Value
	for _, row := range v.args {
		all = append(all, row.elements()...)
	}
	return stack(all), nil
}

// lookUp returns the elements of a vector at some places, which are within it.
func lookUp(from, places *Value) *Value {
	switch {
	case from.length == 0:
		return from
	case places.isNumber():
		return from.at(int(places.low))
	case from.kind == operation:
		args := make([]*Value, len(from.args))
		for i, arg := range from.args {
			args[i] = lookUp(arg, places)
		}
		return Apply(from.op, args...)
	case from.kind == lookedUp: // A[i][j] is A[i[j]].
		return lookUp(from.args[0], lookUp(from.args[1], places))
	case places.kind == constant:
		picked := make([]*Value, places.length)
		for i, place := range places.numbers {
			picked[i] = from.at(int(place))
		}
		return stack(picked)
	case from.kind == read:
		from = stack(from.elements())
	case from.kind == constant && isRange(from.numbers):
		return places
	}
	if v := asChoice(from, places); v != nil {
		return v
	}
	v := over(lookedUp, places.length, from, places)
	v.span = from.span
	return v
}

func isRange(numbers []float64) bool {
	for i, x := range numbers {
		if x != float64(i) {
			return false
		}
	}
	return true
}

// asChoice returns w[k] or w[k + c], for constants w and genes k, in a form that a card can read. Otherwise it is nil.
func asChoice(from, places *Value) *Value {
	genes, shift := places, 0
	if places.kind == operation && (places.op == tree.Add || places.op == tree.Sub) && places.args[1].isNumber() {
		genes, shift = places.args[0], int(places.op.Apply(0, places.args[1].low))
	}
	// Genes up to 1 may be packed bits, which are no index.
	if from.kind != constant || genes.kind != read || genes.numbers != nil || !genes.isWhole ||
		genes.low < 0 || genes.high <= 1 || genes.high > mostElements {
		return nil
	}
	choices := make([]float64, int(genes.high)+1)
	for k := range choices {
		choices[k] = from.numbers[min(max(k+shift, 0), from.length-1)]
	}
	v := *genes
	v.input.From, v.numbers, v.span = genetic.FromChoice, choices, from.span
	return &v
}

// slice follows Python, in which limits beyond the ends stop at them. It takes rows of a matrix.
func slice(v *Value, parts []*Value) (_ *Value, err error) {
	if v.length == 0 {
		return nil, errNoVector
	}
	given := [3]int{2: 1}
	for i, part := range parts {
		if part != nil {
			if given[i], err = whole(part); err != nil {
				return nil, err
			}
		}
	}
	stride, height := given[2], v.height()
	ends := [2]int{0, height}
	if stride == 0 {
		return nil, errors.New("a slice cannot step by 0; write one such as x[::2]")
	} else if stride < 0 {
		ends = [2]int{height - 1, -1}
	}
	low, high := min(ends[0], ends[1]), max(ends[0], ends[1])
	for i, at := range given[:2] {
		if at < 0 {
			at += height
		}
		if parts[i] != nil {
			ends[i] = min(max(at, low), high)
		}
	}
	length := int(math.Ceil(float64(ends[1]-ends[0]) / float64(stride)))
	if length < 1 {
		return nil, fmt.Errorf("this slice of %s is empty; widen it", v.shape())
	} else if v.kind != matrix {
		return v.pick(ends[0], stride, length), nil
	}
	rows := make([]*Value, length)
	for i := range rows {
		rows[i] = v.args[ends[0]+i*stride]
	}
	return ofRows(rows), nil
}
