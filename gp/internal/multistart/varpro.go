package multistart

import (
	"slices"

	"github.com/gpreg/gpreg/tree"
)

// This file splits a tree for variable projection (Golub and Pereyra): the parameters in which it is linear are solved
// for by least squares at each step, so that the descent is only in the others.

// set has a bit for each of some parameters, by index.
type set uint32

func (s set) has(j int) bool { return s>>j&1 != 0 }

func parametersOf(t tree.Tree) (s set) {
	for _, node := range t {
		if node.Param != 0 {
			s |= 1 << (node.Param - 1)
		}
	}
	return s
}

// Freeing returns t with only some of its parameters left as such, numbered in the order of the list.
func Freeing(t tree.Tree, parameters []int) tree.Tree {
	t = slices.Clone(t)
	for i, node := range t {
		t[i].Param = uint16(slices.Index(parameters, int(node.Param)-1) + 1)
	}
	return t
}

// linearParameters returns parameters in which t is linear all at once, so that least squares gives them directly.
func linearParameters(t tree.Tree, count int) (linear set) {
	for j := range count {
		if degree(t, linear|1<<j) <= 1 {
			linear |= 1 << j
		}
	}
	return linear
}

// degree returns 0 if t has none of the parameters, 1 if it is linear in them, and more otherwise.
func degree(t tree.Tree, parameters set) int {
	first, second := t.Args()
	if first == nil {
		return min(int(parametersOf(t)&parameters), 1)
	}
	a, b := degree(first, parameters), 0
	if second != nil {
		b = degree(second, parameters)
	}
	switch t.Root().Op {
	case tree.Add, tree.Sub, tree.Neg:
		return max(a, b)
	case tree.Mul:
		return a + b
	case tree.Div:
		return a + 2*b
	}
	return 2 * min(a+b, 1)
}

// split returns the term that each linear parameter multiplies, in the order of their indices, and any rest.
func split(t tree.Tree, linear set) (terms []tree.Tree, rest tree.Tree) {
	for j := 0; linear>>j != 0; j++ {
		if linear.has(j) {
			terms = append(terms, part(t, linear, 1<<j))
		}
	}
	return terms, part(t, linear, 0)
}

// part returns what one linear parameter multiplies in t or, given none, the rest of t. Nil stands for 0.
func part(t tree.Tree, linear, one set) tree.Tree {
	if parametersOf(t)&linear == 0 {
		if one == 0 {
			return t
		}
		return nil
	}
	first, second := t.Args()
	op := t.Root().Op
	if op == tree.Const {
		if parametersOf(t) == one {
			return tree.Constant(1)
		}
		return nil
	}
	if op == tree.Mul && parametersOf(first)&linear == 0 {
		first, second = second, first
	}
	first = part(first, linear, one)
	if op == tree.Add || op == tree.Sub {
		switch second = part(second, linear, one); {
		case second == nil:
			return first
		case first == nil && op == tree.Add:
			return second
		case first == nil:
			return tree.Call(tree.Neg, second)
		}
	}
	switch {
	case first == nil:
		return nil
	case op == tree.Mul && len(first) == 1 && first[0] == tree.Constant(1)[0]:
		return second
	}
	return tree.Call(op, first, second)
}

// separable returns the linear parameters whose terms share no parameter with another term. Only those can be
// projected out during a descent, since the evaluator scales each derivative by the coefficient of one term.
func separable(t tree.Tree, linear set) (kept set) {
	terms, rest := split(t, linear)
	seen, shared := parametersOf(rest), set(0)
	for _, term := range terms {
		shared |= seen & parametersOf(term)
		seen |= parametersOf(term)
	}
	for j := 0; len(terms) > 0; j++ {
		if linear.has(j) {
			if parametersOf(terms[0])&shared == 0 {
				kept |= 1 << j
			}
			terms = terms[1:]
		}
	}
	return kept
}
