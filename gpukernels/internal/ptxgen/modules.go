//go:build cuda && linux

package main

import (
	"fmt"
	"strings"

	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/tree"
)

var (
	fast   = []string{"-DREAL=float", "-DFAST_MATH=1", "--ftz=true", "--prec-sqrt=false"}
	ieee   = []string{"-DREAL=float", "-DFAST_MATH=0"}
	double = []string{"-DREAL=double", "-DFAST_MATH=0"}
)

// modules lists the PTX files to generate. Each is small, since a run loads only
// those it needs and the driver must compile them first.
var modules = []module{
	scorer("fast", fast, 1), scorer("fast", fast, 4), scorer("fast", fast, 16),
	scorer("ieee", ieee, 1), scorer("ieee", ieee, 4), scorer("ieee", ieee, 16),
	scorer("double", double, 1), scorer("double", double, 4),
}

func scorer(math string, options []string, rowsPerThread int) module {
	return module{
		fmt.Sprintf("score_%s_%d", math, rowsPerThread), "score.cu",
		append([]string{fmt.Sprintf("-DROWS_PER_THREAD=%d", rowsPerThread)}, options...),
	}
}

// generatedHeaders returns headers written from Go's tables, by the name that sources include.
func generatedHeaders() map[string]string {
	var h strings.Builder
	h.WriteString("#pragma once\n")
	constant := func(name string, value int) { fmt.Fprintf(&h, "const int %s = %d;\n", name, value) }
	constant("IndexBits", batch.IndexBits)
	constant("SpanTiles", batch.SpanTiles)
	constant("None", int(batch.None))
	constant("Result", int(batch.Result))
	constant("Variable", int(batch.Variable))
	constant("Constant", int(batch.Constant))
	constant("Copy", int(batch.Copy))
	constant("PowInt", int(batch.PowInt))
	constant("Swapped", int(batch.Swapped))

	unary := ""
	for _, op := range (tree.AllOps() | tree.NewOpSet(tree.Neg)).Ops() {
		constant(cudaName(op), int(op))
		if op.Arity() == 1 {
			unary += " X(" + cudaName(op) + ")"
		}
	}
	fmt.Fprintf(&h, "#define EACH_UNARY_OPERATOR(X)%s\n", unary)
	return map[string]string{"opcodes.cuh": h.String()}
}

// cudaName returns the name of an operator's constant: Add, Sin.
func cudaName(op tree.Op) string {
	symbols := map[tree.Op]string{tree.Add: "Add", tree.Sub: "Sub", tree.Mul: "Mul", tree.Div: "Div", tree.Pow: "Pow"}
	if name, ok := symbols[op]; ok {
		return name
	}
	return strings.ToUpper(op.String()[:1]) + op.String()[1:]
}
