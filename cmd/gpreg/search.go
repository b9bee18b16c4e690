package main

import (
	"errors"
	"math/rand/v2"
	"runtime"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/gpreg/gpreg/gpukernels"
	"github.com/gpreg/gpreg/internal/run"
)

// deviceFlags say where, and in what arithmetic, a command computes.
type deviceFlags struct {
	device, math string
	threads      int
}

func (f *deviceFlags) register(cmd *cobra.Command) {
	f.registerPlace(cmd)
	choiceFlag(cmd, &f.math, "math", "the `KIND` of arithmetic: %s", run.Fast.String(), run.IEEE.String(), run.Double.String())
}

func (f *deviceFlags) registerPlace(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.device, "device", "", "run on this `DEVICE`: auto (the default), cpu, cuda, cuda:N for card N, or cuda:0,1 for several")
	complete(cmd, "device", "auto", "cpu", "cuda")
	countFlag(cmd, &f.threads, "threads", "use `N` CPU threads (default all that are allowed)")
}

// limitThreads makes --threads bind the garbage collector too.
func (f *deviceFlags) limitThreads() {
	if f.threads > 0 {
		runtime.GOMAXPROCS(min(f.threads, runtime.NumCPU()))
	}
}

// searchFlags are the flags of every search.
type searchFlags struct {
	deviceFlags
	resultFlags
	journalFlags
	cluster             clusterFlags
	isSeeded            bool
	limits              run.Limits
	seed                uint64
	population, islands int
}

var limitsGroup = flagGroup{"Other limits (the first one reached ends the run)", "generations evaluations stagnation"}

func (f *searchFlags) register(cmd *cobra.Command, extraFormats ...string) {
	f.deviceFlags.register(cmd)
	f.resultFlags.register(cmd, extraFormats...)
	f.journalFlags.register(cmd)
	f.cluster.register(cmd)
	timeFlag(cmd, &f.limits.Time, "time", "stop after this `TIME`, loading included: 10, 90s, 5m")
	countFlag(cmd, &f.limits.Generations, "generations", "stop after `N` generations")
	countFlag(cmd, &f.limits.Evaluations, "evaluations", "stop after `N` evaluations")
	countFlag(cmd, &f.limits.Stagnation, "stagnation", "stop after `N` generations with no improvement")

	f.seed = rand.Uint64N(1 << 53) // Any reader of JSON holds these exactly.
	cmd.Flags().Func("seed", "seed the search with `N`, to repeat a run (default random)", f.setSeed)
	complete(cmd, "seed")
}

// registerPopulation adds the flags whose exact meaning depends on the search.
func (f *searchFlags) registerPopulation(cmd *cobra.Command, populationUsage, islandsUsage string) {
	countFlag(cmd, &f.population, "population", populationUsage)
	countFlag(cmd, &f.islands, "islands", islandsUsage)
}

func (f *searchFlags) setSeed(text string) error {
	f.isSeeded = true
	return parseSeed(&f.seed, text)
}

func parseSeed(seed *uint64, text string) (err error) {
	if *seed, err = strconv.ParseUint(text, 10, 64); err != nil {
		return errors.New("use a whole number from 0 to 2^64 - 1")
	}
	return nil
}

// noteGPUBuild tells the owner of an NVIDIA card that this build cannot use it.
// With --device cuda, the error says so.
func (f *searchFlags) noteGPUBuild(streams *streams) {
	if device, _ := run.ParseDevice(f.device); device.Kind == run.Auto && f.cluster.url == "" {
		if hint := gpukernels.BuildHint(); hint != "" {
			f.notef(streams, "%s", hint)
		}
	}
}

func (f *searchFlags) noteEnd(streams *streams, stopped run.Stop, generations int, seconds float64, place string, seed uint64) {
	f.notef(streams, "%s after %s and %.1f s on %s, with seed %d.", stopPhrases[stopped], plural(generations, "generation"), seconds, place, seed)
}

func secondsSince(start time.Time) float64 { return float64(time.Since(start).Milliseconds()) / 1000 }

var stopPhrases = map[run.Stop]string{
	run.Solved:      "Solved",
	run.Time:        "Reached the time limit",
	run.Generations: "Reached the generation limit",
	run.Evaluations: "Reached the evaluation limit",
	run.Stagnation:  "Stopped improving",
	run.Interrupt:   "Interrupted",
	run.Failure:     "Failed",
}
