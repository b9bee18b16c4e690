//go:build cuda && linux

package main

import (
	"fmt"

	"github.com/gpreg/gpreg/gpukernels/internal/layout"
	"github.com/gpreg/gpreg/gpukernels/internal/source"
	"github.com/gpreg/gpreg/internal/run"
)

// allModules lists the PTX files to generate. Each is small, since a run loads only
// the ones that it needs and the driver must compile them first.
func allModules() (modules []module) {
	add := func(kernel, suffix string, math run.Math, defines ...string) {
		modules = append(modules, module{kernel + suffix, kernel + ".cu", append(defines, source.Options(math)...)})
	}
	for _, kernel := range []string{"evolve_bits", "evolve_bytes", "evolve_tours"} {
		add(kernel, "", run.IEEE)
	}
	for _, math := range []run.Math{run.Fast, run.IEEE, run.Double} {
		suffix := "_" + math.String()
		for _, rows := range layout.RowsPerThread(math) {
			add("score", fmt.Sprint(suffix, "_", rows), math, fmt.Sprint("-DROWS_PER_THREAD=", rows))
		}
		add("fit", suffix, math, "-DFOR_MODELS=1")
		add("scan", suffix, math, "-DFOR_MODELS=1")
		add("products", suffix, math, "-DFOR_MODELS=1")
		add("evolve_coded", suffix, math)
		for _, kernel := range []string{"evolve_reals", "evolve_formula"} {
			add(kernel, suffix, math)
			add(kernel, suffix+"_de", math, source.Differential)
		}
	}
	for states := 1; states <= layout.MostStates; states++ {
		for _, math := range []run.Math{run.IEEE, run.Double} {
			add("shoot", fmt.Sprint("_", math, "_", states), math, fmt.Sprint("-DSTATES=", states))
		}
	}
	return modules
}
