package tree

import (
	"math"
	"slices"
)

// A parameter is a number that is fitted to data, unlike the 2 of x^2. Nodes with the same Param are
// one tied parameter, and hold the same value. The parameters of a tree are numbered with no gaps.

// Parameter returns the tree of one fitted number. The index counts from 0.
func Parameter(index int, value float64) Tree {
	return Tree{{Op: Const, Value: value, Len: 1, Param: uint16(index + 1)}}
}

// Parameters returns the values of t's fitted numbers, by index.
func (t Tree) Parameters() (values []float64) {
	for _, node := range t {
		if node.Param == 0 {
			continue
		}
		for len(values) < int(node.Param) {
			values = append(values, 0)
		}
		values[node.Param-1] = node.Value
	}
	return values
}

// FittableNumbers returns the places of the numbers that a fit may tune. Pi, whole or half exponents and the 0
// of a hinge such as max(x - c, 0) are left out, as part of a law's form.
func (t Tree) FittableNumbers() (places []int) {
	for i, node := range t {
		switch node.Op {
		case Const:
			if math.Abs(node.Value) != math.Pi {
				places = append(places, i)
			}
		case Pow:
			if exponent := t.Subtree(i - 1); exponent.isWholeOrHalf() {
				places = slices.DeleteFunc(places, func(k int) bool { return k >= i-len(exponent) })
			}
		case Min, Max:
			first := i - 1 - int(t[i-1].Len)
			places = slices.DeleteFunc(places, func(k int) bool { return (k == first || k == i-1) && t[k].Value == 0 })
		}
	}
	return places
}

func (t Tree) isWholeOrHalf() bool {
	varies := slices.ContainsFunc(t, func(node Node) bool { return node.Op == Var || node.Op.IsOwn() })
	return !varies && math.Mod(t.Eval(nil), 0.5) == 0
}

// WithParameters returns a copy of t with other values for its fitted numbers.
func (t Tree) WithParameters(values []float64) Tree {
	return t.mapParameters(func(node *Node) { node.Value = values[node.Param-1] })
}

// ParametersToVariables returns a copy of t in which parameter i is the variable first+i.
func (t Tree) ParametersToVariables(first int) Tree {
	return t.mapParameters(func(node *Node) { *node = Variable(first + int(node.Param) - 1).Root() })
}

// VariablesToParameters is the inverse of ParametersToVariables. It takes a value for each variable from first on.
func (t Tree) VariablesToParameters(first int, values []float64) Tree {
	t = slices.Clone(t)
	for i, node := range t {
		if j := int(node.Index) - first; node.Op == Var && j >= 0 {
			t[i] = Parameter(j, values[j]).Root()
		}
	}
	return t
}

// Renumbered returns a copy of t whose parameters are numbered from the left, with no gaps.
func (t Tree) Renumbered() Tree {
	var met []uint16
	return t.mapParameters(func(node *Node) {
		if !slices.Contains(met, node.Param) {
			met = append(met, node.Param)
		}
		node.Param = uint16(slices.Index(met, node.Param) + 1)
	})
}

// Unmarked returns a copy of t with the same values, in which no number is a parameter.
func (t Tree) Unmarked() Tree { return t.mapParameters(func(node *Node) { node.Param = 0 }) }

// mapParameters returns a copy of t with a change made to each of its parameters, from the left.
func (t Tree) mapParameters(change func(*Node)) Tree {
	t = slices.Clone(t)
	for i := range t {
		if t[i].Param != 0 {
			change(&t[i])
		}
	}
	return t
}
