// Package sheet applies one formula to every gene of many genomes, with the vector
// kernels. Genomes are laid end to end in its columns, so short ones waste nothing.
package sheet

import (
	"unsafe"

	"github.com/gpreg/gpreg/internal/genetic"
	"github.com/gpreg/gpreg/internal/vec"
)

// rows keeps a formula's columns in the fastest cache.
const rows = 256

// Cell names a column or a constant.
type Cell uint32

// Sheet is a formula and its memory. It serves one goroutine at a time.
type Sheet[T vec.Float] struct {
	kernels  *vec.Kernels[T]
	operands []vec.Operand[T]
	steps    []vec.Step
	pieces   []Piece
}

// New returns a sheet with no cells.
func New[T vec.Float]() *Sheet[T] { return &Sheet[T]{kernels: vec.Best[T]()} }

func (s *Sheet[T]) add(operand vec.Operand[T]) Cell {
	s.operands = append(s.operands, operand)
	return Cell(len(s.operands) - 1)
}

// Column returns a column to be filled.
func (s *Sheet[T]) Column() Cell {
	return s.add(vec.Column(make([]T, rows+vec.Block))) // Random overshoots
}

// Constant returns a cell that has x in every row.
func (s *Sheet[T]) Constant(x float64) Cell {
	block := make([]T, vec.Block)
	s.kernels.Spread(block, []float64{x})
	return s.add(vec.Repeated(block))
}

// Apply returns a column that is op of the arguments.
func (s *Sheet[T]) Apply(op vec.Op, arguments ...Cell) Cell {
	var from [4]Cell
	copy(from[:], arguments)
	result := s.Column()
	s.steps = append(s.steps, vec.Step{Op: op, Dst: uint32(result), A: uint32(from[0]), B: uint32(from[1]), C: uint32(from[2]), D: uint32(from[3])})
	return result
}

// Add returns a + b.
func (s *Sheet[T]) Add(a, b Cell) Cell { return s.Apply(vec.Add, a, b) }

// Sub returns a - b.
func (s *Sheet[T]) Sub(a, b Cell) Cell { return s.Apply(vec.Sub, a, b) }

// Mul returns a*b.
func (s *Sheet[T]) Mul(a, b Cell) Cell { return s.Apply(vec.Mul, a, b) }

// Scale returns factor*a.
func (s *Sheet[T]) Scale(factor float64, a Cell) Cell { return s.Mul(s.Constant(factor), a) }

// MulAdd returns a*b + c.
func (s *Sheet[T]) MulAdd(a, b, c Cell) Cell { return s.Apply(vec.Left(vec.Mul, vec.Add), a, b, c) }

// Clamp returns x limited to [low, high].
func (s *Sheet[T]) Clamp(x, low, high Cell) Cell {
	return s.Apply(vec.Min, s.Apply(vec.Max, x, low), high)
}

// Piece is a run of one genome's genes, and the rows that it occupies.
type Piece struct{ Genome, First, Count, row int }

// Of returns the piece's part of a slice with a value for each gene.
func Of[T any](p Piece, genes []T) []T { return genes[p.First:][:p.Count] }

// Rows returns a piece's part of a column.
func (s *Sheet[T]) Rows(p Piece, c Cell) []T { return s.operands[c].Values()[p.row:][:p.Count] }

// Load copies a piece's part of genes to a column.
func (s *Sheet[T]) Load(p Piece, c Cell, genes []T) { copy(s.Rows(p, c), Of(p, genes)) }

// Store copies a piece's part of a column to genes.
func (s *Sheet[T]) Store(p Piece, c Cell, genes []T) { copy(Of(p, genes), s.Rows(p, c)) }

// Random gives gene i the fraction of dice.At(i). It spoils the rows of later pieces.
func (s *Sheet[T]) Random(p Piece, c Cell, dice genetic.Dice) {
	dice = dice.Skip(p.First)
	s.kernels.Random(s.operands[c].Values()[p.row:][:wholeBlocks(p.Count)], dice.Counter, dice.Key)
}

func wholeBlocks(count int) int { return (count + vec.Block - 1) &^ (vec.Block - 1) }

// Each takes genomes of one length through the formula. It calls load for each
// piece, in order, and store once its results are ready.
func (s *Sheet[T]) Each(genomes, length int, load, store func(Piece)) {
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

// Convert returns values in another precision.
func Convert[T vec.Float](values []float64) []T {
	converted := make([]T, len(values))
	for i, value := range values {
		converted[i] = T(value)
	}
	return converted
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

// Bytes returns the memory of values that hold no pointers, as a genome or as a table for a card.
func Bytes[T any](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(*new(T))))
}
