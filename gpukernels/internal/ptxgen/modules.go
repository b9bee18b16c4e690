//go:build cuda && linux

package main

import (
	"fmt"

	"github.com/gpreg/gpreg/gpukernels/internal/source"
	"github.com/gpreg/gpreg/internal/run"
)

var fast, ieee, double = source.Options(run.Fast), source.Options(run.IEEE), source.Options(run.Double)

// modules lists the PTX files to generate. Each is small, since a run loads only
// those it needs and the driver must compile them first.
var modules = []module{
	scorer("fast", fast, 1), scorer("fast", fast, 4), scorer("fast", fast, 16),
	scorer("ieee", ieee, 1), scorer("ieee", ieee, 4), scorer("ieee", ieee, 16),
	scorer("double", double, 1), scorer("double", double, 4),
	onModels("fit", "fast", fast), onModels("fit", "ieee", ieee), onModels("fit", "double", double),
	onModels("scan", "fast", fast), onModels("scan", "ieee", ieee), onModels("scan", "double", double),
	{"evolve_bits", "evolve_bits.cu", ieee}, {"evolve_bytes", "evolve_bytes.cu", ieee}, {"evolve_tours", "evolve_tours.cu", ieee},
	{"evolve_reals_fast", "evolve_reals.cu", fast}, {"evolve_reals_ieee", "evolve_reals.cu", ieee}, {"evolve_reals_double", "evolve_reals.cu", double},
	{"evolve_coded_fast", "evolve_coded.cu", fast}, {"evolve_coded_ieee", "evolve_coded.cu", ieee}, {"evolve_coded_double", "evolve_coded.cu", double},
	{"evolve_formula_fast", "evolve_formula.cu", fast}, {"evolve_formula_ieee", "evolve_formula.cu", ieee}, {"evolve_formula_double", "evolve_formula.cu", double},
	differing("reals", "fast", fast), differing("reals", "ieee", ieee), differing("reals", "double", double),
	differing("formula", "fast", fast), differing("formula", "ieee", ieee), differing("formula", "double", double),
}

func scorer(math string, options []string, rowsPerThread int) module {
	return module{
		fmt.Sprintf("score_%s_%d", math, rowsPerThread), "score.cu",
		append([]string{fmt.Sprintf("-DROWS_PER_THREAD=%d", rowsPerThread)}, options...),
	}
}

func onModels(job, math string, options []string) module {
	return module{job + "_" + math, job + ".cu", append([]string{"-DFOR_MODELS=1"}, options...)}
}

func differing(problems, math string, options []string) module {
	return module{"evolve_" + problems + "_" + math + "_de", "evolve_" + problems + ".cu", append([]string{source.Differential}, options...)}
}
