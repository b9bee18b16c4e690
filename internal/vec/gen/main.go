// Command gen writes package vec's assembly, its Go declarations and the table
// that holds them. Run it with go generate in that package.
//
// A kernel that maps rows to rows is an expression passed to rowwise, as in
// arithmetic.go, and threaded.go chains those. Any other is written with avo, as
// in sums.go.
package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"slices"
	"strings"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/printer"
	"github.com/mmcloughlin/avo/reg"

	"github.com/gpreg/gpreg/internal/vec"
)

// generator collects the kernels of one vector width.
type generator struct {
	*build.Context
	width
	table       []string               // statements that fill in a vec.Kernels
	constants   map[uint32]operand.Mem // by their bits
	stepKernels map[vec.Op]string      // their symbols
	spillBlocks int                    // the most that any of them needs
}

func main() {
	generate(avx2)
	generate(avx512)
}

// check and must stop the generator at any error, since only its own author can mend one.
func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func generate(w width) {
	g := &generator{Context: build.NewContext(), width: w}
	g.constants, g.stepKernels = map[uint32]operand.Mem{}, map[vec.Op]string{}
	g.ConstraintExpr("!purego")
	g.rowwiseKernels()
	g.powInt()
	g.run()
	g.spread()
	g.squaredError()
	g.moments()
	g.gram()
	g.scan()
	g.random()
	g.write()
}

// kernel begins the function that the given field of vec.Kernels will hold.
func (g *generator) kernel(field, name, signature string) {
	name += strings.ToUpper(g.name)
	g.table = append(g.table, fmt.Sprintf("k.%s = %s", field, name))
	g.Function(name)
	g.declare(signature)
	g.Pragma("noescape")
}

// declare sets the function's signature, which may name vec's Step and Operand.
// They appear only in slices, so empty stand-ins give the right frame.
func (g *generator) declare(signature string) {
	const standIns = "package vec; type Step struct{}; type Operand[T any] struct{}"
	files := token.NewFileSet()
	source := must(parser.ParseFile(files, "", standIns, 0))
	scope := must(new(types.Config).Check("vec", files, []*ast.File{source}, nil))
	g.Signature(must(gotypes.ParseSignatureInPackage(scope, signature)))
}

// leave ends a kernel. Go's own floating point is SSE, which is slow while the
// upper halves of the registers are in use.
func (g *generator) leave() {
	g.VZEROUPPER()
	g.RET()
}

// constantVector returns the address of a vector with bits in every element.
func (g *generator) constantVector(bits uint32) operand.Mem {
	address, ok := g.constants[bits]
	if !ok {
		address = g.StaticGlobal(fmt.Sprintf("all%08x", bits))
		g.DataAttributes(build.RODATA | build.NOPTR)
		for range g.vectorBytes / 8 {
			g.AppendDatum(operand.U64(uint64(bits)<<32 | uint64(bits)))
		}
		g.constants[bits] = address
	}
	return address
}

func (g *generator) write() {
	file := must(g.Result())
	check(pass.Compile.Execute(file))
	config := printer.Config{Name: "internal/vec/gen", Pkg: "vec"}
	assembly := g.appendJumpTable(must(printer.NewGoAsm(config).Print(file)))
	file.Sections = slices.DeleteFunc(file.Sections, func(section ir.Section) bool {
		function, ok := section.(*ir.Function)
		return ok && strings.HasSuffix(function.Name, fileLocal)
	})
	stubs := must(printer.NewStubs(config).Print(file))
	stubs = fmt.Appendf(stubs, "\nfunc new%s() *Kernels[float32] {\n\tk := &Kernels[float32]{Name: %q}\n",
		strings.ToUpper(g.name), g.name)
	stubs = fmt.Appendf(stubs, "\t%s\n\treturn k\n}\n", strings.Join(g.table, "\n\t"))
	check(os.WriteFile(g.name+"_amd64.s", assembly, 0o666))
	check(os.WriteFile(g.name+"_amd64.go", stubs, 0o666))
}

// cursor is the address of one block.
type cursor struct {
	start       operand.Mem
	vectorBytes int
}

// at returns the address of the block's i'th vector.
func (c cursor) at(i int) operand.Mem { return c.start.Offset(i * c.vectorBytes) }

// eachBlock loops over the named slice parameters, and gives body a cursor for
// each. The first sets the number of rows. Any other that is shorter stays on
// its first block.
func (g *generator) eachBlock(names []string, body func(blocks []cursor)) {
	rows := g.Load(g.Param(names[0]).Len(), g.GP64())
	stride := g.GP64()
	g.MOVL(operand.U32(blockBytes), stride.As32())

	blocks := make([]cursor, len(names))
	advances := []operand.Op{stride}
	for i, name := range names {
		pointer := g.Load(g.Param(name).Base(), g.GP64())
		blocks[i] = cursor{operand.Mem{Base: pointer}, g.vectorBytes}
		if i == 0 {
			continue
		}
		advance := g.GP64()
		g.XORL(advance.As32(), advance.As32())
		g.CMPQ(g.address(g.Param(name).Len()), rows)
		g.CMOVQGE(stride, advance)
		advances = append(advances, advance)
	}
	g.loopOverBlocks(rows, blocks, advances, body)
}

// loopOverBlocks counts rows down, and moves each cursor on by its advance.
func (g *generator) loopOverBlocks(rows reg.Register, blocks []cursor, advances []operand.Op, body func(blocks []cursor)) {
	g.Label("block")
	body(blocks)
	for i, block := range blocks {
		g.ADDQ(advances[i], block.start.Base)
	}
	g.SUBQ(operand.U8(blockRows), rows)
	g.JG(operand.LabelRef("block"))
}

// broadcast returns a vector filled with the named float32 parameter.
func (g *generator) broadcast(name string) reg.VecVirtual {
	v := g.vector()
	g.VBROADCASTSS(g.address(g.Param(name)), v)
	return v
}

// address returns where a parameter or a result lies in the frame.
func (g *generator) address(c gotypes.Component) operand.Mem { return must(c.Resolve()).Addr }
