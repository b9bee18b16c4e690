package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/gpreg/gpreg/ga"
	"github.com/gpreg/gpreg/ga/problems"
	"github.com/gpreg/gpreg/internal/run"
)

// optimizeOptions are the flags of ga and es.
type optimizeOptions struct {
	searchFlags
	problem        problemFlags
	breeding       ga.Options // less what searchFlags holds
	populationPath string
}

var optimizeHelp = fmt.Sprintf(`Defaults depend on the problem. --format json shows the settings that a run
used, and docs/optimize.md explains them. docs/problems.md is about your own.

With no limit given, the run ends when it is solved or stops improving, or after
%s unless it has --exec. Ctrl-C ends it early, and still prints and saves
the result.`, run.DefaultTime)

func newGACommand(streams *streams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "ga",
		Short: "Optimise a problem with a genetic algorithm",
		Long:  "Optimise a problem of bits, numbers or tours with a genetic algorithm.\n" + optimizeHelp,
		Example: `  gpreg ga --problem list
  gpreg ga --problem onemax --size 10000
  gpreg ga --problem tsp --input cities.tsp --time 10s -o tour.json
  gpreg ga --problem rastrigin --size 30 --shift --crossover blend --runs 20
  gpreg ga --model yield=yield.json --maximize yield --minimize acid
  gpreg ga --problem my.c --input data.csv`,
	}
	var options optimizeOptions
	options.register(cmd, streams)
	return cmd
}

func newESCommand(streams *streams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "es",
		Short: "Optimise a function with an evolution strategy",
		Long:  "Optimise a function of numbers with an evolution strategy.\n" + optimizeHelp,
		Example: `  gpreg es --minimize "(x-1)^2 + 100*(y-x^2)^2" --var x=-5:5 --var y=-5:5
  gpreg es --maximize "prod(x)" --var "x[3]=0:9" --constraint "sum(x) <= 12"
  gpreg es --exec "python3 sim.py" --minimize cost --var d=1:5 --evaluations 200
  gpreg es --problem my.c --strategy cma
  gpreg es --problem rastrigin --size 30 --shift --runs 20 --format json`,
	}
	options := optimizeOptions{problem: problemFlags{numbersOnly: true}, breeding: ga.Options{Strategy: ga.Choices("strategy")[0]}}
	options.register(cmd, streams)
	return cmd
}

func (o *optimizeOptions) register(cmd *cobra.Command, streams *streams) {
	cmd.Args, cmd.ValidArgsFunction = arguments(), cobra.NoFileCompletions
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return runOptimize(cmd.Context(), streams, o) }
	o.searchFlags.register(cmd)
	o.registerPopulation(cmd, "keep `N` individuals on each island", "evolve `N` islands")
	o.problem.register(cmd)
	registerBreeding(cmd, &o.breeding)
	countFlag(cmd, &o.breeding.Runs, "runs", "repeat the search with `N` seeds in a row, and sum up the results")
	numberFlag(cmd, &o.breeding.Target, "target-fitness", "count a run as solved at this `FITNESS` or better (default the optimum, if known)")
	textFlag(cmd, "reference", "measure the hypervolume of several objectives from this `POINT`, such as 1.1,1.1", o.addReference)
	populationFlag(cmd, &o.populationPath)
	groupFlags(cmd,
		flagGroup{"Common flags", "problem minimize maximize var size input time runs output report format"},
		ownGroup,
		flagGroup{"Built-in problems", "genome bounds shift bits integers block-size iterations holder objectives"},
		flagGroup{limitsGroup.title, "target-fitness " + limitsGroup.names},
		journalGroup,
		flagGroup{"Search", "seed strategy engine population offspring device threads math"},
		flagGroup{"Selection", "selection tournament-size tournament-rate"},
		flagGroup{"Variation", "crossover crossover-rate crossover-index mutation mutation-rate mutation-index sigma no-local-search"},
		flagGroup{"Survival", "replacement reduction reduction-size surviving-parents surviving-offspring elites elitism"},
		flagGroup{"Islands", "islands migration-interval migrants"},
		clusterGroup,
	)
}

func (o *optimizeOptions) addReference(text string) error {
	for part := range strings.SplitSeq(text, ",") {
		value, ok := parseFinite(strings.TrimSpace(part))
		if !ok {
			return errors.New("write a finite number for each objective, as in 1.1,1.1")
		}
		o.breeding.Reference = append(o.breeding.Reference, value)
	}
	return nil
}

// claimLog gives a command that is checkpointed a log, from which a resumed run takes its evaluations.
func (o *optimizeOptions) claimLog(k *keeper) error {
	command := &o.problem.own.command
	if command.Log != "" && o.cluster.url != "" {
		return usagef("with --cluster, the command runs on the workers; give --log to gpreg worker instead")
	}
	if command.Line != "" && command.Log == "" && k.checkpoint != nil {
		command.Log = cmp.Or(o.resume, o.checkpoint) + ".log"
	}
	_, err := k.claim("--log", command.Log)
	return err
}

func runOptimize(ctx context.Context, streams *streams, options *optimizeOptions) error {
	if options.problem.name == listProblems {
		if cmp.Or(options.output, options.populationPath, options.report, options.history, options.checkpoint, options.resume) != "" {
			return usagef("--problem list saves no file; use --format json or --format csv, and > FILE")
		}
		return options.print(streams, options.problem.list(streams.tableWidth()))
	}
	settings := options.settings()
	if err := options.problem.check(); err != nil {
		return usageError{err}
	}
	keeper, err := options.newKeeper(streams)
	if err != nil {
		return err
	}
	defer keeper.close()
	var population *populationFile
	if file, err := keeper.claim("--save-population", options.populationPath); err != nil {
		return err
	} else if file != nil {
		population = &populationFile{destination: file}
	}
	if err := options.claimLog(keeper); err != nil {
		return err
	}
	options.limitThreads()
	line := newProgressLine(streams, !options.quiet)
	remote, err := options.connect(ctx, streams, line)
	if err != nil {
		return err
	} else if remote != nil {
		streams.files = map[string][]byte{}
	}
	defer remote.close()
	instance, err := options.problem.load(ctx, streams, workerNotes{line})
	if err != nil {
		return err
	}
	if err := settings.Validate(instance.Problem); err != nil {
		return usageError{err}
	}
	options.noteStart(streams, instance)
	options.noteGPUBuild(streams)

	searching, err := remote.enter(ctx, order{Problem: options.problem.sent(instance.Problem, streams.files)}, &settings.Start)
	if err != nil {
		return err
	}
	describe := func(result *ga.Result) *outcome {
		o := newOutcome(&options.problem, instance, result)
		remote.describe(&o.Device, &o.Workers, &o.Warnings)
		return o
	}
	settings.Journal = keeper.journal(line)
	settings.OnProgress = func(p ga.Progress) {
		best := "fitness " + number(p.Fitness).rounded()
		if p.Violation > 0 && !math.IsInf(p.Violation, 1) {
			best = "violation " + number(p.Violation).rounded()
		} else if math.IsNaN(p.Fitness) {
			best = ""
		}
		line.show(standing{p.Generations, p.Evaluations, p.Elapsed, p.Left, p.Share, best, "", remote.working()})
	}
	if keeper.output != nil {
		settings.OnInterim = func(soFar *ga.Result) { keeper.refresh(describe(soFar)) }
	}
	if population != nil {
		defer population.discard()
		settings.OnMember = population.add
	}
	result, failure := ga.Optimize(searching, instance.Problem, settings)
	remote.close()
	if line.clear(); failure != nil {
		failure = quotingError{keeper.explain(failure)}
	}
	if failure = cmp.Or(remote.failure(), failure); result == nil {
		return failure
	}

	var populationErr error
	if population != nil {
		populationErr = population.commit()
	}
	outcome := describe(result)
	options.noteOutcome(streams, outcome)
	keeper.page = func() ([]byte, error) { return keeper.optimumPage(&options.problem, instance, outcome) }
	err = keeper.finish(outcome, func() error { return options.print(streams, outcome.report(streams.tableWidth())) })
	return cmp.Or(failure, err, populationErr, outcome.infeasibility())
}

func (o *optimizeOptions) settings() ga.Options {
	settings := o.breeding
	settings.Population, settings.Islands = o.population, o.islands
	settings.Device, settings.Math, settings.Threads = o.device, o.math, o.threads
	settings.Seed, settings.Limits, settings.Start = o.seed, o.limits, time.Now()
	return settings
}

func (o *optimizeOptions) noteStart(streams *streams, instance *problems.Instance) {
	verb, subject := "Minimising", fmt.Sprintf("%s of size %d", o.problem.name, instance.Size)
	switch objectives := instance.Objectives; {
	case len(objectives) > 1 && o.problem.name == "":
		verb, subject = "Trading", fmt.Sprintf("%d objectives over %s", len(objectives), plural(instance.Size, "variable"))
	case len(objectives) > 1 || isCFile(o.problem.name):
		verb = "Optimising"
	case o.problem.name == "":
		subject = "over " + plural(instance.Size, "variable")
		if objectives[0].Maximize {
			verb = "Maximising"
		}
	case o.problem.description().Maximize:
		verb = "Maximising"
	}
	method := map[string]string{
		"": "a genetic algorithm", "auto": "an evolution strategy", "self-adaptive": "a self-adaptive evolution strategy",
		"de": "differential evolution", "cma": "CMA-ES",
	}[o.breeding.Strategy]
	if len(instance.Objectives) > 1 && (o.breeding.Strategy == "" || o.breeding.Strategy == "auto") {
		method = "NSGA-II"
	}
	if o.breeding.Runs > 1 {
		method = plural(o.breeding.Runs, "run") + " of " + method
	}
	o.notef(streams, "%s %s with %s.", verb, subject, method)
}

func (o *optimizeOptions) noteOutcome(streams *streams, result *outcome) {
	if result.Summary == nil {
		o.noteEnd(streams, result.Stopped, result.Generations, result.Seconds, placeOf(result.Device, result.Workers), result.Seed)
	} else {
		verb := "Finished"
		if result.Stopped == run.Interrupt {
			verb = stopPhrases[run.Interrupt]
		}
		o.notef(streams, "%s after %s of up to %s and %.1f s on %s, with seeds from %d.",
			verb, plural(len(result.Runs), "run"), plural(result.Generations, "generation"), result.Seconds, placeOf(result.Device, result.Workers), result.Seed)
		if format := o.chosenFormat(streams); format == "tsv" || format == "csv" {
			o.notef(streams, "%s", result.Summary.note())
		}
	}
	streams.warn(result.Warnings)
}
