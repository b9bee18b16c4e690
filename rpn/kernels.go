package rpn

import (
	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/vec"
	"github.com/gpreg/gpreg/tree"
)

// Kernels names the float32 code that this processor runs: "avx512", "avx2" or "go".
func Kernels() string { return vec.Best[float32]().Name }

// Kernel returns the kernel of an operator.
func Kernel(op tree.Op) vec.Op { return vecOps[op] }

// vecOps gives the kernel of each opcode.
var vecOps = [batch.Swapped]vec.Op{
	tree.Add: vec.Add, tree.Sub: vec.Sub, tree.Mul: vec.Mul, tree.Div: vec.Div,
	tree.Pow: vec.Pow, tree.Min: vec.Min, tree.Max: vec.Max,
	tree.Neg: vec.Neg, tree.Abs: vec.Abs, tree.Floor: vec.Floor, tree.Step: vec.UnitStep, tree.Sqrt: vec.Sqrt,
	tree.Exp: vec.Exp, tree.Log: vec.Log, tree.Log10: vec.Log10, tree.Erf: vec.Erf,
	tree.Sin: vec.Sin, tree.Cos: vec.Cos, tree.Tan: vec.Tan,
	tree.Asin: vec.Asin, tree.Acos: vec.Acos, tree.Atan: vec.Atan,
	tree.Sinh: vec.Sinh, tree.Cosh: vec.Cosh, tree.Tanh: vec.Tanh,
	batch.Copy: vec.Copy, batch.PowInt: vec.PowInt,
}
