package rpn

import (
	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/vec"
	"github.com/gpreg/gpreg/tree"
)

// Kernels names the float32 code that this processor runs: "avx2" or "go".
func Kernels() string { return vec.Best[float32]().Name }

// kernelTable finds vector kernels by opcode.
type kernelTable[T vec.Float] struct {
	*vec.Kernels[T]
	unary  [batch.Swapped]vec.Unary[T]
	binary [batch.Swapped]vec.Binary[T]
}

func newKernelTable[T vec.Float](k *vec.Kernels[T]) *kernelTable[T] {
	return &kernelTable[T]{
		Kernels: k,
		unary: [batch.Swapped]vec.Unary[T]{
			batch.Copy: k.Copy, tree.Neg: k.Neg, tree.Abs: k.Abs, tree.Floor: k.Floor, tree.Sqrt: k.Sqrt,
			tree.Exp: k.Exp, tree.Log: k.Log, tree.Log10: k.Log10, tree.Erf: k.Erf,
			tree.Sin: k.Sin, tree.Cos: k.Cos, tree.Tan: k.Tan,
			tree.Asin: k.Asin, tree.Acos: k.Acos, tree.Atan: k.Atan,
			tree.Sinh: k.Sinh, tree.Cosh: k.Cosh, tree.Tanh: k.Tanh,
		},
		binary: [batch.Swapped]vec.Binary[T]{
			tree.Add: k.Add, tree.Sub: k.Sub, tree.Mul: k.Mul, tree.Div: k.Div,
			tree.Pow: k.Pow, tree.Min: k.Min, tree.Max: k.Max,
		},
	}
}
