// Package batch is what the host hands to a device: programs, rows, and the
// Evaluator interface that hides the device.
package batch

import "math"

// Opcode is the number of a tree.Op, or one of the instructions below, which no
// tree has.
type Opcode uint8

const (
	Copy   Opcode = 32 + iota // A; the whole program of a lone leaf
	PowInt                    // A to the power int16(C)
	Term                      // adds A times the constant B to a model; it has no result

	// Swapped, added to a binary opcode, makes it compute B op A.
	Swapped Opcode = 64
)

// MaxPowInt is the largest power for which repeated squaring beats the general one.
const MaxPowInt = 64

// IsPowInt reports whether a power is one that PowInt takes.
func IsPowInt(power float64) bool { return power == math.Trunc(power) && math.Abs(power) <= MaxPowInt }

// Operand is a variable, a constant, or the result of an earlier instruction.
type Operand uint16

// Kind says whether an Operand is a variable, a constant or a result.
type Kind uint8

// The kinds of operand.
const (
	None Kind = iota
	Result
	Variable
	Constant
)

// IndexBits is the width of an operand's index, below its kind.
const IndexBits = 14

// MaxVariables is the most columns that a program can name.
const MaxVariables = 1 << IndexBits

// NewOperand returns an operand. The index of a result or a constant counts
// from the start of its program.
func NewOperand(kind Kind, index int) Operand { return Operand(kind)<<IndexBits | Operand(index) }

// Kind returns the operand's kind.
func (o Operand) Kind() Kind { return Kind(o >> IndexBits) }

// Index returns the operand's index.
func (o Operand) Index() int { return int(o & (MaxVariables - 1)) }

// Instr is one operator in reverse Polish order, with its leaves folded in as
// operands. Each result is used once. A result in A is always that of the
// instruction just before, which an interpreter can keep in registers; one in B
// waits in stack slot Slot. A leaf in A pushes the last result to slot Slot-1.
type Instr struct {
	Op      Opcode
	Slot    uint8 // how many results wait on the stack below this one
	A, B, C Operand
}

// Program locates one program in its batch.
type Program struct {
	Code, Constants    uint32 // where they start
	Len, ConstantCount uint16
}

// Programs is a batch of programs in three arrays, each sent to a card in one
// copy. Constants lie apart from the code, so that a fit can change them.
type Programs struct {
	List      []Program
	Code      []Instr
	Constants []float64
	MaxSlot   int // the greatest Slot of any instruction

	open    Program // the one being built
	results int     // how many of its results are not yet used
}

// Reset empties the batch and keeps its memory.
func (p *Programs) Reset() {
	*p = Programs{List: p.List[:0], Code: p.Code[:0], Constants: p.Constants[:0]}
}

// Len returns the number of programs.
func (p *Programs) Len() int { return len(p.List) }

// At returns the code and the constants of program i.
func (p *Programs) At(i int) ([]Instr, []float64) {
	at := p.List[i]
	return p.Code[at.Code:][:at.Len], p.Constants[at.Constants:][:at.ConstantCount]
}

// Constant adds a constant to the program being built.
func (p *Programs) Constant(value float64) Operand {
	p.Constants = append(p.Constants, value)
	return NewOperand(Constant, len(p.Constants)-1-int(p.open.Constants))
}

// Emit adds the instruction op(x, y) to the program being built, and returns its
// result. A unary one has no y. Results must be used in stack order.
func (p *Programs) Emit(op Opcode, x, y, c Operand) Operand {
	if y.Kind() == Result && (x.Kind() != Result || y > x) {
		op, x, y = op|Swapped, y, x
	}
	if x.Kind() != Result {
		p.results++
	} else if y.Kind() == Result {
		p.results--
	}
	p.MaxSlot = max(p.MaxSlot, p.results-1)
	p.Code = append(p.Code, Instr{op, uint8(p.results - 1), x, y, c})
	return NewOperand(Result, len(p.Code)-1-int(p.open.Code))
}

// EmitTerm adds coef times value to the model being built, and returns the
// index of the instruction.
func (p *Programs) EmitTerm(value, coef Operand) int {
	at := p.Emit(Term, value, coef, 0).Index()
	p.results = 0
	return at
}

// Finish ends the program being built, whose value is output.
func (p *Programs) Finish(output Operand) {
	if output.Kind() != Result {
		p.Emit(Copy, output, 0, 0)
	}
	p.FinishModel()
}

// FinishModel ends the program being built, whose value is the sum of its terms.
func (p *Programs) FinishModel() {
	p.open.Len = uint16(len(p.Code) - int(p.open.Code))
	p.open.ConstantCount = uint16(len(p.Constants) - int(p.open.Constants))
	p.List = append(p.List, p.open)
	p.open, p.results = Program{Code: uint32(len(p.Code)), Constants: uint32(len(p.Constants))}, 0
}

// Repeat appends the last program again. The copy shares its code, and has constants of its own, which are returned.
func (p *Programs) Repeat() []float64 {
	last := p.List[p.Len()-1]
	p.Constants = append(p.Constants, p.Constants[last.Constants:][:last.ConstantCount]...)
	last.Constants, p.open.Constants = p.open.Constants, uint32(len(p.Constants))
	p.List = append(p.List, last)
	return p.Constants[last.Constants:]
}

// Slice returns some of the programs as a batch that shares their memory.
func (p *Programs) Slice(first, last int) *Programs {
	if first == 0 && last == p.Len() {
		return p
	}
	start, end := p.List[first], p.List[last-1]
	piece := &Programs{
		Code:      p.Code[start.Code : end.Code+uint32(end.Len)],
		Constants: p.Constants[start.Constants : end.Constants+uint32(end.ConstantCount)],
		MaxSlot:   p.MaxSlot,
	}
	for _, program := range p.List[first:last] {
		program.Code, program.Constants = program.Code-start.Code, program.Constants-start.Constants
		piece.List = append(piece.List, program)
	}
	return piece
}
