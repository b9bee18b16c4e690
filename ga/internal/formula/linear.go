package formula

import "github.com/gpreg/gpreg/tree"

// A scalar pass works on a block of genomes, however few there are. So a dense problem that is written out term by
// term is far quicker once its long sums are dot products, which work along each genome.

// term is weight*(gene + shift).
type term struct{ weight, shift float64 }

// linearSum is a sum whose terms each have a gene of their own, but for a rest.
type linearSum struct {
	terms       map[int]term
	first, last int // genes
	rest        *Value
}

// asDot returns a long sum of multiples of neighbouring genes as a dot product, and any other value as it is.
func asDot(v *Value) *Value {
	const leastTerms = 16
	if v.length > 0 || v.size < 2*leastTerms || !v.isSum() {
		return v
	}
	s := linearSum{terms: map[int]term{}, first: v.reach}
	s.add(v, tree.Add)
	length := s.last - s.first + 1
	if len(s.terms) < leastTerms || length > 2*len(s.terms) {
		return v
	}
	weights, shifts, isShifted := make([]float64, length), make([]float64, length), false
	for gene, t := range s.terms {
		weights[gene-s.first], shifts[gene-s.first], isShifted = t.weight, t.shift, isShifted || t.shift != 0
	}
	genes := Genes(s.first, length, nil)
	if isShifted {
		genes = Apply(tree.Add, genes, Vector(shifts))
	}
	sum := dot(Vector(weights), genes)
	if s.rest != nil {
		sum = Apply(tree.Add, sum, s.rest)
	}
	sum.span = v.span
	return sum
}

func (v *Value) isSum() bool { return v.kind == operation && (v.op == tree.Add || v.op == tree.Sub) }

// add adds or subtracts a scalar.
func (s *linearSum) add(v *Value, op tree.Op) {
	if v.isSum() {
		s.add(v.args[0], op)
		if v.op == op {
			s.add(v.args[1], tree.Add)
		} else {
			s.add(v.args[1], tree.Sub)
		}
		return
	}
	t, gene := term{weight: op.Apply(0, 1)}, v
	if v.kind == operation && v.op == tree.Mul {
		for i, arg := range v.args {
			if arg.isNumber() {
				t.weight, gene = t.weight*arg.numbers[0], v.args[1-i]
			}
		}
	}
	if gene.isSum() && gene.args[1].isNumber() {
		t.shift, gene = gene.op.Apply(0, gene.args[1].numbers[0]), gene.args[0]
	}
	place := gene.place(0)
	switch _, isTaken := s.terms[place]; {
	case gene.kind == read && gene.numbers == nil && !isTaken:
		s.terms[place], s.first, s.last = t, min(s.first, place), max(s.last, place)
	case s.rest == nil:
		s.rest = Apply(op, Scalar(0), v)
	default:
		s.rest = Apply(op, s.rest, v)
	}
}
