// Package vecexpr applies one elementwise expression to every gene of many genomes, with the vector
// kernels. Genomes are laid end to end in its columns, so short ones waste nothing.
package vecexpr

import (
	"github.com/gpreg/gpreg/internal/genetic"
	"github.com/gpreg/gpreg/internal/vec"
)

// rows keeps an expression's columns in the fastest cache.
const rows = 256

// Operand names a column or a constant.
type Operand uint32

// Expr is an expression and its memory. It serves one goroutine at a time.
type Expr[T vec.Float] struct {
	kernels  *vec.Kernels[T]
	operands []vec.Operand[T]
	steps    []vec.Step
	pieces   []Piece
}

func New[T vec.Float]() *Expr[T] { return &Expr[T]{kernels: vec.Best[T]()} }

func (s *Expr[T]) add(operand vec.Operand[T]) Operand {
	s.operands = append(s.operands, operand)
	return Operand(len(s.operands) - 1)
}

func (s *Expr[T]) column() Operand {
	return s.add(vec.Column(make([]T, rows+vec.Block))) // Random writes up to a block too many.
}

// Columns makes each of some operands a new input column.
func (s *Expr[T]) Columns(inputs ...*Operand) {
	for _, input := range inputs {
		*input = s.column()
	}
}

// Constant returns an operand that has x in every row.
func (s *Expr[T]) Constant(x float64) Operand {
	block := make([]T, vec.Block)
	s.kernels.Spread(block, []float64{x})
	return s.add(vec.Repeated(block))
}

func (s *Expr[T]) Apply(op vec.Op, arguments ...Operand) Operand {
	var from [4]uint32
	for i, argument := range arguments {
		from[i] = uint32(argument)
	}
	result := s.column()
	s.steps = append(s.steps, vec.Step{Op: op, Dst: uint32(result), A: from[0], B: from[1], C: from[2], D: from[3]})
	return result
}

func (s *Expr[T]) Add(a, b Operand) Operand                { return s.Apply(vec.Add, a, b) }
func (s *Expr[T]) Sub(a, b Operand) Operand                { return s.Apply(vec.Sub, a, b) }
func (s *Expr[T]) Mul(a, b Operand) Operand                { return s.Apply(vec.Mul, a, b) }
func (s *Expr[T]) Scale(factor float64, a Operand) Operand { return s.Mul(s.Constant(factor), a) }

// MulAdd returns a*b + c.
func (s *Expr[T]) MulAdd(a, b, c Operand) Operand {
	return s.Apply(vec.Left(vec.Mul, vec.Add), a, b, c)
}

func (s *Expr[T]) Clamp(x, low, high Operand) Operand {
	return s.Apply(vec.Min, s.Apply(vec.Max, x, low), high)
}

// Piece is a run of one genome's genes, and the rows that it occupies.
type Piece struct{ Genome, First, Count, row int }

func (s *Expr[T]) Rows(p Piece, c Operand) []T { return s.operands[c].Values()[p.row:][:p.Count] }

func (s *Expr[T]) Load(p Piece, c Operand, genes []T) { copy(s.Rows(p, c), genes[p.First:]) }

func (s *Expr[T]) Store(p Piece, c Operand, genes []T) { copy(genes[p.First:], s.Rows(p, c)) }

// Random gives gene i the fraction of rng.At(i). It overwrites the rows of later pieces.
func (s *Expr[T]) Random(p Piece, c Operand, rng genetic.RNG) {
	rng = rng.Skip(p.First)
	s.kernels.Random(s.operands[c].Values()[p.row:][:wholeBlocks(p.Count)], rng.Counter, rng.Key)
}

func wholeBlocks(count int) int { return (count + vec.Block - 1) &^ (vec.Block - 1) }

// Each takes genomes of one length through the expression. It calls load for each
// piece, in order, and store once its results are ready.
func (s *Expr[T]) Each(genomes, length int, load, store func(Piece)) {
	genome, first := 0, 0
	for genome < genomes {
		s.pieces = s.pieces[:0]
		used := 0
		for genome < genomes {
			// A genome is cut at the same places wherever it falls, so sums over pieces round alike.
			piece := Piece{genome, first, min(length-first, rows), used}
			if used+piece.Count > rows {
				break
			}
			load(piece)
			s.pieces, used = append(s.pieces, piece), used+piece.Count
			if first += piece.Count; first == length {
				genome, first = genome+1, 0
			}
		}
		s.kernels.Run(s.steps, s.operands, wholeBlocks(used))
		for _, piece := range s.pieces {
			store(piece)
		}
	}
}

// Sum keeps four totals, so that no addition waits for its neighbour.
func Sum[T vec.Float](values []T) float64 {
	var a, b, c, d T
	for ; len(values) >= 4; values = values[4:] {
		a, b, c, d = a+values[0], b+values[1], c+values[2], d+values[3]
	}
	for _, value := range values {
		a += value
	}
	return float64(a+b) + float64(c+d)
}
