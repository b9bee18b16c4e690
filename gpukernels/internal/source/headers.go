// Package source has what the CUDA sources need from Go, whether they are compiled ahead of time
// or with a user's C.
package source

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/gpreg/gpreg/gpukernels/internal/layout"
	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/tree"
)

var operators = (tree.AllOps() | tree.NewOpSet(tree.Neg)).Ops()

func Options(math run.Math) []string {
	return append([]string{"--std=c++17"}, map[run.Math][]string{
		run.Fast:   {"-DREAL=float", "-DFAST_MATH=1", "--ftz=true", "--prec-sqrt=false"},
		run.IEEE:   {"-DREAL=float", "-DFAST_MATH=0"},
		run.Double: {"-DREAL=double", "-DFAST_MATH=0"},
	}[math]...)
}

// Differential is the option that makes a genetic module one of differential evolution.
const Differential = "-DDIFFERENTIAL=1"

// Headers returns headers written from Go's tables, by the name that sources include.
func Headers() map[string]string {
	return map[string]string{
		"constants.cuh": constantsHeader(), "adjoints.cuh": adjointsHeader(),
		"genetic.cuh": geneticHeader(), "shooting.cuh": shootingHeader(),
	}
}

// ReadAll returns the text of each file that matches a pattern, by the name that sources include.
func ReadAll(folder fs.FS, pattern string) (map[string]string, error) {
	files := map[string]string{}
	names, err := fs.Glob(folder, pattern)
	for _, name := range names {
		content, readErr := fs.ReadFile(folder, name)
		files[path.Base(name)], err = string(content), cmp.Or(err, readErr)
	}
	return files, err
}

type constant struct {
	name  string
	value any
}

var constants = []constant{
	{"TileRows", layout.TileRows}, {"PacketBytes", layout.PacketBytes},
	{"MaxModelWarps", layout.MaxModelWarps}, {"StepBytes", layout.StepBytes}, {"ModelTriangles", layout.ModelTriangles},

	{"IndexBits", batch.IndexBits}, {"SpanTiles", batch.SpanTiles},
	{"None", batch.None}, {"Result", batch.Result}, {"Variable", batch.Variable}, {"Constant", batch.Constant},
	{"Copy", batch.Copy}, {"PowInt", batch.PowInt}, {"Term", batch.Term}, {"Swapped", batch.Swapped},

	{"MaxFree", batch.MaxFree}, {"MaxDoubt", batch.MaxDoubt}, {"MaxPasses", batch.MaxPasses},
	{"FirstDamping", batch.FirstDamping}, {"LightDamping", batch.LightDamping},
	{"DampingGrowth", batch.DampingGrowth}, {"DampingDecay", batch.DampingDecay},
	{"HopefulSteps", batch.HopefulSteps}, {"FastProgress", batch.FastProgress},

	{"MaxDirections", batch.MaxDirections}, {"LibraryWidth", batch.LibraryWidth}, {"WholeModel", batch.WholeModel},
	{"MultiplyPart", batch.MultiplyPart}, {"ReplaceSite", batch.ReplaceSite},
}

func writeConstants(h *strings.Builder, constants []constant) {
	for _, c := range constants {
		switch c.value.(type) {
		case float64:
			fmt.Fprintf(h, "constexpr double %s = %v;\n", c.name, c.value)
		case int64:
			fmt.Fprintf(h, "const long long %s = %d;\n", c.name, c.value)
		case uint32:
			fmt.Fprintf(h, "const unsigned %s = %du;\n", c.name, c.value)
		default:
			fmt.Fprintf(h, "const int %s = %d;\n", c.name, c.value)
		}
	}
}

func constantsHeader() string {
	var h strings.Builder
	h.WriteString("#pragma once\n")
	writeConstants(&h, constants)
	var byArity [3]string
	for _, op := range operators {
		fmt.Fprintf(&h, "const int %s = %d;\n", cudaName(op), op)
		byArity[op.Arity()] += " X(" + cudaName(op) + ")"
	}
	fmt.Fprintf(&h, "#define EACH_UNARY_OPERATOR(X)%s\n#define EACH_BINARY_OPERATOR(X)%s\n", byArity[1], byArity[2])
	return h.String()
}

// adjointsHeader defines functions such as dxSin and dyPow, and AdjointUses, which
// has for each of them a bit for each of x, y, v and a that it reads.
func adjointsHeader() string {
	var h, table strings.Builder
	h.WriteString("#pragma once\n")
	for op := range operators[len(operators)-1] + 1 {
		dx, dy := op.Adjoints()
		var uses [2]int
		for i, adjoint := range []tree.Tree{dx, dy}[:op.Arity()] {
			const function = "INLINE Real d%c%s(Real x, Real y, Real v, Real a) { return %s; }\n"
			fmt.Fprintf(&h, function, "xy"[i], cudaName(op), expression(adjoint))
			for _, node := range adjoint {
				if node.Op == tree.Var {
					uses[i] |= 1 << node.Index
				}
			}
		}
		fmt.Fprintf(&table, "{%d, %d}, ", uses[0], uses[1])
	}
	fmt.Fprintf(&h, "__constant__ unsigned char AdjointUses[][2] = {%s};\n", &table)
	return h.String()
}

func expression(t tree.Tree) string {
	root := t.Root()
	switch root.Op {
	case tree.Const:
		return fmt.Sprintf("Real(%v)", root.Value)
	case tree.Var:
		return "xyva"[root.Index:][:1]
	}
	first, second := t.Args()
	if second == nil {
		return fmt.Sprintf("op%s(%s)", cudaName(root.Op), expression(first))
	}
	return fmt.Sprintf("op%s(%s, %s)", cudaName(root.Op), expression(first), expression(second))
}

// cudaName returns the name of an operator's constant: Add, Sin.
func cudaName(op tree.Op) string {
	symbols := map[tree.Op]string{
		tree.Add: "Add", tree.Sub: "Sub", tree.Mul: "Mul", tree.Div: "Div", tree.Pow: "Pow",
		tree.Step: "UnitStep", // The kernels have a type called Step.
	}
	if name, ok := symbols[op]; ok {
		return name
	}
	return strings.ToUpper(op.String()[:1]) + op.String()[1:]
}
