package source

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/gpreg/gpreg/gpukernels/internal/layout"
	"github.com/gpreg/gpreg/internal/genetic"
	"github.com/gpreg/gpreg/internal/vec"
)

var geneticConstants = []constant{
	{"MostBlockThreads", layout.MostBlockThreads}, {"LeastBlocks", layout.LeastBlocks},
	{"Alignment", genetic.Alignment}, {"Unborn", genetic.Unborn}, {"Never", int64(genetic.Never)},

	{"HashStep", uint32(vec.HashStep)}, {"HashFirst", uint32(vec.HashFirst)}, {"HashSecond", uint32(vec.HashSecond)},
	{"SelectFork", genetic.SelectFork}, {"CrossFork", genetic.CrossFork}, {"MutateFork", genetic.MutateFork},
	{"ImproveFork", genetic.ImproveFork}, {"PairingIndex", genetic.PairingIndex}, {"StageIndex", genetic.StageIndex},
	{"SegmentBits", genetic.SegmentBits}, {"SegmentGenes", genetic.SegmentGenes},
	{"DrawsPerMutation", genetic.DrawsPerMutation},

	{"Roulette", genetic.Roulette}, {"Pairs", genetic.Pairs}, {"TwoPoint", genetic.TwoPoint}, {"Uniform", genetic.Uniform},
	{"SBX", genetic.SBX}, {"Blend", genetic.Blend}, {"Arithmetic", genetic.Arithmetic}, {"OneBit", genetic.OneBit},
	{"Gaussian", genetic.Gaussian}, {"SelfAdaptive", genetic.SelfAdaptive}, {"Swap", genetic.Swap},
	{"OwnCrossover", genetic.OwnCrossover}, {"OwnMutation", genetic.OwnMutation},
	{"BlendAlpha", genetic.BlendAlpha}, {"MostExtraItems", genetic.MostExtraItems},
	{"LeastStep", genetic.LeastStep}, {"LeastIntegerStep", genetic.LeastIntegerStep},

	{"Trap", genetic.Trap}, {"Knapsack", genetic.Knapsack}, {"Linear", genetic.Linear}, {"Ellipsoid", genetic.Ellipsoid},
	{"Rosenbrock", genetic.Rosenbrock}, {"RosenbrockPairs", genetic.RosenbrockPairs}, {"Rastrigin", genetic.Rastrigin},
	{"Griewank", genetic.Griewank}, {"Ackley", genetic.Ackley}, {"Schwefel", genetic.Schwefel},
	{"Weierstrass", genetic.Weierstrass},

	{"Bits", genetic.Bits}, {"OwnStartFork", genetic.OwnStartFork},
	{"MostResults", genetic.MostResults}, {"MostSlots", genetic.MostSlots}, {"DecodeBytes", layout.DecodeBytes},
	{"FoldSum", genetic.FoldSum}, {"FoldProduct", genetic.FoldProduct}, {"FoldLeast", genetic.FoldLeast},
	{"FoldGreatest", genetic.FoldGreatest}, {"FoldViolation", genetic.FoldViolation},
	{"FromGene", genetic.FromGene}, {"FromBit", genetic.FromBit}, {"FromTable", genetic.FromTable},
	{"FromResult", genetic.FromResult}, {"FromChoice", genetic.FromChoice},

	{"FirstControl", genetic.FirstControl}, {"ControlSamples", genetic.ControlSamples}, {"LeastScale", genetic.LeastScale},
	{"ScaleDrift", genetic.ScaleDrift}, {"ScaleSpread", genetic.ScaleSpread}, {"ShareSpread", genetic.ShareSpread},
	{"FreshOdds", genetic.FreshOdds}, {"EdgeOdds", genetic.EdgeOdds},
	{"RestartInterval", genetic.RestartInterval}, {"ConvergenceSamples", genetic.ConvergenceSamples},

	{"Insert", genetic.Insert}, {"InsertMove", genetic.InsertMove}, {"SwapMove", genetic.SwapMove},
	{"ReverseMove", genetic.ReverseMove}, {"MoveKinds", genetic.MoveKinds}, {"Moves", genetic.Moves},
	{"NearReach", genetic.NearReach}, {"LongestBlock", genetic.LongestBlock},
}

// geneticHeader has the constants and the structs that the host shares with the genetic kernels.
func geneticHeader() string {
	var h strings.Builder
	h.WriteString("#pragma once\ntypedef int int32;\ntypedef unsigned uint32;\ntypedef long long int64;\n")
	h.WriteString("typedef unsigned long long uint64;\ntypedef float float32;\ntypedef double float64;\n")
	writeConstants(&h, geneticConstants)
	writeStruct[genetic.Score](&h, "__align__(16) ") // so that it is one load
	writeStruct[genetic.Pass](&h, "__align__(16) ")
	writeStruct[genetic.Input](&h, "__align__(16) ")
	writeStruct[genetic.Controls](&h, "__align__(8) ")
	writeStruct[genetic.Climate](&h, "")
	writeStruct[genetic.Tally](&h, "")
	writeStruct[genetic.Record](&h, "")
	writeStruct[genetic.Stage](&h, "")
	writeStruct[genetic.Plan](&h, "")
	writeStruct[layout.Job](&h, "")
	writeStruct[layout.Report](&h, "")
	return h.String()
}

// writeStruct declares a Go struct, whose fields begin in lower case there.
func writeStruct[T any](h *strings.Builder, attributes string) {
	t := reflect.TypeFor[T]()
	fmt.Fprintf(h, "struct %s%s {\n", attributes, t.Name())
	for _, field := range reflect.VisibleFields(t) {
		element, length := field.Type, ""
		if element.Kind() == reflect.Array {
			element, length = element.Elem(), fmt.Sprintf("[%d]", element.Len())
		}
		name := element.Kind().String()
		if element.Kind() == reflect.Struct {
			name = element.Name()
		}
		if !field.Anonymous {
			fmt.Fprintf(h, "    %s %s%s%s;\n", name, strings.ToLower(field.Name[:1]), field.Name[1:], length)
		}
	}
	fmt.Fprintf(h, "};\nstatic_assert(sizeof(%s) == %d, \"Go lays it out otherwise\");\n", t.Name(), t.Size())
}
