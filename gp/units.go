package gp

import (
	"fmt"

	"github.com/gpreg/gpreg/gp/internal/rules"
	"github.com/gpreg/gpreg/internal/units"
	"github.com/gpreg/gpreg/tree"
)

// NumberUnit is the unit that one of a formula's numbers must have.
type NumberUnit struct {
	Node   int // in the tree
	Unit   string
	SIUnit string
	InSI   float64 // how many of SIUnit make one of Unit
}

// UnitsOf returns the units that make t consistent with those of data, for the numbers that need one. Any of its
// variables after the features is a number too. It is not consistent if some part would need a number that it lacks.
// The definitions are those of any own operators in t.
func UnitsOf(data Data, t tree.Tree, definitions ...tree.Definition) (_ []NumberUnit, isConsistent bool, _ error) {
	dimensions, err := data.dimensions(false)
	if dimensions == nil {
		return nil, true, err
	}
	dimensions.Definitions = definitions
	const fitted = 1.5 // stands for any number that is not round
	numbered := append(tree.Tree(nil), t...)
	for i, node := range t {
		if node.Op == tree.Var && int(node.Index) >= len(data.Features) {
			numbered[i] = tree.Constant(fitted).Root()
		}
	}
	balanced := dimensions.Balance(numbered)
	if len(balanced.Tree) > len(t) {
		return nil, false, nil
	}
	var numbers []NumberUnit
	for i := range t {
		if unit := balanced.UnitAt(i); !unit.IsPure() {
			si, size := unit.SI()
			numbers = append(numbers, NumberUnit{i, unit.String(), si.String(), size})
		}
	}
	return numbers, true, nil
}

// dimensions returns nil if the data has no units.
func (d Data) dimensions(isStrict bool) (*rules.Dimensions, error) {
	if d.Units == nil {
		return nil, nil
	}
	if len(d.Units) != len(d.Features)+1 {
		return nil, fmt.Errorf("there are %d units for %d features and a target", len(d.Units), len(d.Features))
	}
	all := make([]units.Unit, len(d.Units))
	for j, text := range d.Units {
		var err error
		if all[j], err = units.Parse(text); err != nil {
			return nil, fmt.Errorf("--units: %w", err)
		}
	}
	return &rules.Dimensions{Features: all[:len(d.Features)], Target: all[len(d.Features)], IsStrict: isStrict}, nil
}
