package form

import "github.com/gpreg/gpreg/tree"

// Packed is a sum as a flat postfix slice: plain data, for archives and snapshots.
type Packed []Node

// Node is a term, which follows its factors, or a factor, which follows the terms
// of its argument.
type Node struct {
	Number   float64 // the coefficient or the power
	Hash     uint64
	Var      uint16
	Children uint16
	Op       tree.Op // tree.Mul for a term
	Free     bool
}

// Pack appends s to dst.
func Pack(dst Packed, s Sum) Packed {
	dst, _ = packSum(dst, s)
	return dst
}

func packSum(dst Packed, s Sum) (_ Packed, terms uint16) {
	for t := s.First; t != nil; t = t.Next {
		var factors uint16
		for f := t.First; f != nil; f = f.Next {
			var inner uint16
			if f.Arg.First != nil {
				dst, inner = packSum(dst, f.Arg)
			}
			dst = append(dst, Node{f.Power, f.hash, f.Var, inner, f.Op, f.Free})
			factors++
		}
		dst = append(dst, Node{t.Coef, t.hash, 0, factors, tree.Mul, t.Free})
		terms++
	}
	return dst, terms
}

// Unpack returns an editable copy of p, with everything in the same order.
func (a *Arena) Unpack(p Packed) Sum {
	var s Sum
	for len(p) > 0 {
		p = a.unpackTerm(p, &s)
	}
	return s
}

// unpackTerm adds the last term of p to s, and returns the rest of p.
func (a *Arena) unpackTerm(p Packed, s *Sum) Packed {
	node, t := &p[len(p)-1], a.terms.next()
	*t = Term{Coef: node.Number, hash: node.Hash, Free: node.Free}
	s.Add(t)
	p = p[:len(p)-1]
	for range node.Children {
		node, f := &p[len(p)-1], a.factors.next()
		*f = Factor{Power: node.Number, hash: node.Hash, Var: node.Var, Op: node.Op, Free: node.Free}
		t.Times(f)
		p = p[:len(p)-1]
		for range node.Children {
			p = a.unpackTerm(p, &f.Arg)
		}
	}
	return p
}

// IsVariable reports whether the node is a factor whose base is a variable.
func (n Node) IsVariable() bool { return n.Op == tree.Var }
