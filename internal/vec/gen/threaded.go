package main

import (
	"fmt"
	"math"
	"reflect"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/gpreg/gpreg/internal/vec"
)

// Run is threaded code: it calls the first step's kernel, each kernel jumps to
// the next, and the last returns. Kernels have no frame, so a traceback sees
// whichever is running as a leaf that Run called. These registers pass between
// them.
var (
	stepRegister     = reg.R12 // the current vec.Step
	operandsRegister = reg.R13 // the first vec.Operand
	frameRegister    = reg.R14 // an aligned part of Run's frame, laid out as below

	endOfSteps = operand.Mem{Base: frameRegister}
	rowCount   = operand.Mem{Base: frameRegister, Disp: 8}
	spillArea  = operand.Mem{Base: frameRegister, Disp: cacheLine}
)

const (
	cacheLine = 64
	fileLocal = "<>" // ends a symbol that Go cannot see
	jumpTable = "stepKernels"
)

var (
	stepType    = reflect.TypeFor[vec.Step]()
	operandType = reflect.TypeFor[vec.Operand[float32]]()
)

func offsetOf(structure reflect.Type, name string) int {
	field, ok := structure.FieldByName(name)
	if !ok {
		panic("no field " + name)
	}
	return int(field.Offset)
}

// stepField returns the address of a field of the current step.
func stepField(name string) operand.Mem {
	return operand.Mem{Base: stepRegister, Disp: offsetOf(stepType, name)}
}

// findOperand reads an operand's index, and returns the operand's address, which is valid until scratch changes.
func (g *generator) findOperand(operands reg.Register, index operand.Mem, scratch reg.GPVirtual) operand.Mem {
	g.MOVL(index, scratch.As32())
	g.SHLQ(operand.U8(math.Ilogb(float64(operandType.Size()))), scratch)
	return operand.Mem{Base: operands, Index: scratch, Scale: 1}
}

// operandValues returns a pointer to the values of the operand with that index.
func (g *generator) operandValues(operands reg.Register, index operand.Mem) reg.GPVirtual {
	pointer := g.GP64()
	g.MOVQ(g.findOperand(operands, index, pointer).Offset(offsetOf(operandType, "values")), pointer)
	return pointer
}

// run must be generated after the kernels, since its frame holds what they spill.
func (g *generator) run() {
	g.kernel("Run", "run", "func(steps []Step, operands []Operand[float32], rows int)")
	end := g.Load(g.Param("steps").Len(), g.GP64())
	g.TESTQ(end, end)
	g.JE(operand.LabelRef("done"))
	g.Load(g.Param("steps").Base(), stepRegister)
	g.Load(g.Param("operands").Base(), operandsRegister)
	frame := g.AllocLocal(cacheLine + spillArea.Disp + g.spillBlocks*blockBytes)
	g.LEAQ(frame.Offset(cacheLine-1), frameRegister)
	g.ANDQ(operand.I8(-cacheLine), frameRegister)
	g.IMUL3Q(operand.U8(stepType.Size()), end, end)
	g.ADDQ(stepRegister, end)
	g.MOVQ(end, endOfSteps)
	g.MOVQ(g.Load(g.Param("rows"), g.GP64()), rowCount)
	g.enter("CALL", g.kernelOf(stepRegister))
	g.Label("done")
	g.leave()
}

// kernelOf returns the address of the kernel of a step.
func (g *generator) kernelOf(step reg.Register) reg.GPVirtual {
	table, kernel := g.GP64(), g.GP64()
	g.MOVWLZX(operand.Mem{Base: step, Disp: offsetOf(stepType, "Op")}, kernel.As32())
	g.LEAQ(operand.NewDataAddr(operand.NewStaticSymbol(jumpTable), 0), table)
	g.MOVQ(operand.Mem{Base: table, Index: kernel, Scale: 8}, kernel)
	return kernel
}

// enter calls, or jumps to, a kernel. avo has no indirect form of either instruction.
func (g *generator) enter(opcode string, kernel reg.Register) {
	g.Instruction(&ir.Instruction{
		Opcode:     opcode,
		Operands:   []operand.Op{kernel},
		Inputs:     []operand.Op{kernel, stepRegister, operandsRegister, frameRegister},
		IsTerminal: opcode == "JMP",
	})
}

// beginStep begins the kernel of op, and looks up the next step's for endStep.
// The jump there is often mispredicted, and then need not wait for loads.
func (g *generator) beginStep(op vec.Op, name string) (nextKernel reg.Register) {
	g.stepKernels[op] = name + fileLocal
	g.Function(name + fileLocal)
	g.Attributes(build.NOSPLIT | build.NOFRAME)
	next := g.GP64()
	g.LEAQ(operand.Mem{Base: stepRegister, Disp: int(stepType.Size())}, next)
	g.CMPQ(next, endOfSteps)
	g.CMOVQEQ(stepRegister, next) // nothing may be read beyond the last step
	return g.kernelOf(next)
}

// endStep goes on to the next step, if there is one.
func (g *generator) endStep(nextKernel reg.Register) {
	g.ADDQ(operand.U8(stepType.Size()), stepRegister)
	g.CMPQ(stepRegister, endOfSteps)
	g.JE(operand.LabelRef("done"))
	g.enter("JMP", nextKernel)
	g.Label("done")
	g.RET()
}

// eachStepBlock loops over the rows, and gives body a cursor for the step's Dst
// and for each of its sources.
func (g *generator) eachStepBlock(sources int, body func(blocks []cursor)) {
	blocks := []cursor{{operand.Mem{Base: g.operandValues(operandsRegister, stepField("Dst"))}, g.vectorBytes}}
	advances := []operand.Op{operand.U32(blockBytes)}
	for _, name := range []string{"A", "B", "C", "D"}[:sources] {
		pointer, advance := g.GP64(), g.GP64()
		source := g.findOperand(operandsRegister, stepField(name), advance)
		g.MOVQ(source.Offset(offsetOf(operandType, "values")), pointer)
		g.MOVQ(source.Offset(offsetOf(operandType, "advance")), advance)
		blocks, advances = append(blocks, cursor{operand.Mem{Base: pointer}, g.vectorBytes}), append(advances, advance)
	}
	rows := g.GP64()
	g.MOVQ(rowCount, rows)
	g.loopOverBlocks(rows, blocks, advances, body)
}

// spillBlock returns a kernel's i'th block of scratch memory.
func (g *generator) spillBlock(i int) cursor {
	g.spillBlocks = max(g.spillBlocks, i+1)
	return cursor{spillArea.Offset(i * blockBytes), g.vectorBytes}
}

// appendJumpTable writes text, since avo's data cannot hold addresses.
func (g *generator) appendJumpTable(assembly []byte) []byte {
	assembly = append(assembly, '\n')
	for op := range len(g.stepKernels) {
		symbol, ok := g.stepKernels[vec.Op(op)]
		if !ok {
			panic(fmt.Sprint("no kernel for op ", op))
		}
		assembly = fmt.Appendf(assembly, "DATA %s<>+%d(SB)/8, $·%s(SB)\n", jumpTable, 8*op, symbol)
	}
	return fmt.Appendf(assembly, "GLOBL %s<>(SB), RODATA|NOPTR, $%d\n", jumpTable, 8*len(g.stepKernels))
}
