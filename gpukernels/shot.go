//go:build cuda && linux

package gpukernels

import (
	"math"

	"github.com/gpreg/gpreg/gpukernels/internal/layout"
	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/dynamics"
	"github.com/gpreg/gpreg/tree"
)

// shotEncoder writes systems as the kernel reads them. The kernel takes the derivatives itself, since the host has only
// a microsecond or so for each system.
type shotEncoder struct {
	states, variables int
	places            []int // of each of the reference's variables among the kernel's, which begin with the states

	code   []layout.Operation
	values []float64

	// These are of the rate in hand.
	rate       tree.Tree
	firstValue int // of its shot
	row        int // its first entry
	entries    int // of all the rates
	nextColumn int
}

// argument is an encoded subtree.
type argument struct {
	operand uint16
	to      uint16 // the column for its adjoint, if it depends on a state or a number
	isFixed bool   // It is the last of the values.
}

// nodesOf bounds a shot's operations, and also its values other than the numbers.
func nodesOf(shot *dynamics.Shot) (nodes int) {
	for _, rate := range shot.Rates {
		nodes += len(rate) + 1
	}
	return nodes
}

func (e *shotEncoder) encode(shot *dynamics.Shot) layout.Shot {
	encoded := layout.Shot{Code: uint32(len(e.code)), Values: uint32(len(e.values)), Cutoff: shot.Cutoff, Nats: math.NaN()}
	for j, move := range shot.Moves {
		switch move {
		case dynamics.Ratio:
			encoded.Ratios |= 1 << j
		case dynamics.Shift:
			encoded.Shifts |= 1 << j
		}
	}
	rowLen := e.states + len(shot.Numbers) + 1
	e.firstValue, e.entries, e.values = len(e.values), e.states*rowLen, append(e.values, shot.Numbers...)
	one, seed := e.constant(1).operand, e.entries+e.variables
	columns := e.entries + 3*e.states // The filter keeps its noise after the entries.
	for k, rate := range shot.Rates {
		e.rate, e.row, e.nextColumn = rate, k*rowLen, seed+1
		root := e.subtree(len(rate)-1, uint16(seed))
		e.code = append(e.code, layout.Operation{
			Op: uint16(batch.Copy), A: root.operand, B: layout.NoOperand, ToA: root.to, ToB: layout.NoOperand,
			Value: uint16(e.row + rowLen - 1), Adjoint: one,
		})
		columns = max(columns, e.nextColumn)
	}
	encoded.Operations, encoded.Columns = uint16(len(e.code)-int(encoded.Code)), uint16(columns)
	encoded.Numbers, encoded.ValueCount = uint16(len(shot.Numbers)), uint16(len(e.values)-e.firstValue)
	return encoded
}

func (e *shotEncoder) constant(value float64) argument {
	e.values = append(e.values, value)
	return argument{uint16(layout.ConstantOperand + len(e.values) - 1 - e.firstValue), layout.NoOperand, true}
}

// takeConstant removes the last of the values.
func (e *shotEncoder) takeConstant() (value float64) {
	value, e.values = e.values[len(e.values)-1], e.values[:len(e.values)-1]
	return value
}

// subtree encodes the one that ends at node i, given a column for its adjoint. Once an operation has been reversed, the
// columns of its value and its adjoint are free to hold the adjoints of its arguments.
func (e *shotEncoder) subtree(i int, adjoint uint16) argument {
	node := &e.rate[i]
	switch {
	case node.Op == tree.Var:
		place, to := e.places[node.Index], layout.NoOperand
		if place < e.states {
			to = e.row + place
		}
		return argument{operand: uint16(e.entries + place), to: uint16(to)}
	case node.Param > 0:
		return argument{operand: layout.ConstantOperand + node.Param - 1, to: uint16(e.row+e.states) + node.Param - 1}
	case node.Op == tree.Const:
		return e.constant(node.Value)
	}

	o := layout.Operation{Op: uint16(node.Op), Value: uint16(e.nextColumn), Adjoint: adjoint}
	e.nextColumn++
	none := argument{operand: layout.NoOperand, to: layout.NoOperand}
	a, b, first := none, none, len(e.code)
	if node.Op.Arity() == 1 {
		if a = e.subtree(i-1, o.Value); a.isFixed {
			e.nextColumn--
			return e.constant(node.Op.Apply(e.takeConstant(), 0))
		}
	} else if a, b = e.subtree(i-1-int(e.rate[i-1].Len), o.Value), e.subtree(i-1, adjoint); a.isFixed && b.isFixed {
		e.nextColumn--
		y := e.takeConstant()
		return e.constant(node.Op.Apply(e.takeConstant(), y))
	}
	if node.Op == tree.Pow && b.isFixed && batch.IsPowInt(e.values[len(e.values)-1]) {
		o.Op, o.Power, b = uint16(batch.PowInt), int16(e.takeConstant()), none
	}
	// A level function passes nothing down, not even where the slope of its argument is infinite.
	if node.Op == tree.Floor || node.Op == tree.Step || o.Op == uint16(batch.PowInt) && o.Power == 0 {
		for j := first; j < len(e.code); j++ {
			e.code[j].ToA, e.code[j].ToB = layout.NoOperand, layout.NoOperand
		}
		a.to = layout.NoOperand
	}
	o.A, o.B, o.ToA, o.ToB = a.operand, b.operand, a.to, b.to
	if e.code = append(e.code, o); a.to == layout.NoOperand && b.to == layout.NoOperand {
		adjoint = layout.NoOperand
	}
	return argument{operand: o.Value, to: adjoint}
}
