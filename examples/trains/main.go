// Trains evolves features that let a decision tree classify trains by their cars.
// Each feature counts the cars that lie within an interval in every column.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"

	"github.com/gpreg/gpreg/ga"
	"github.com/gpreg/gpreg/ga/problems"
)

const (
	folds, depth = 5, 3
	heldOut      = 10_000
	// An aggregate has a low and a high end for each column.
	aggregateSize = 2 * len(carColumns)
)

func main() {
	seed := flag.Uint64("seed", 1, "of the trains and the search")
	trains := flag.Uint("trains", 1000, "to learn from")
	aggregates := flag.Uint("aggregates", 5, "to evolve")
	evaluations := flag.Int64("evaluations", 8000, "at most")
	flag.Parse()
	if *trains < folds || *aggregates == 0 {
		log.Fatalf("too little to learn from; give -trains %d or more, and -aggregates 1 or more", folds)
	}
	if _, err := learn(os.Stdout, *seed, int(*trains), int(*aggregates), *evaluations); err != nil {
		log.Fatal(err)
	}
}

// learn prints the best tree, and returns its accuracy on trains that the search never saw.
func learn(w io.Writer, seed uint64, trains, aggregates int, evaluations int64) (accuracy float64, err error) {
	random := rand.New(rand.NewPCG(seed, 0))
	known, unseen := generate(random, trains), generate(random, heldOut)

	instance, err := problems.Define(problems.Definition{
		Variables: ends(known, aggregates),
		Outputs:   []string{"mistakes"},
		Function: func(values, outputs []float64) error {
			outputs[0] = float64(crossValidate(tabulate(known, values), folds, depth))
			return nil
		},
	})
	if err != nil {
		return 0, err
	}
	result, err := ga.Optimize(context.Background(), instance.Problem, ga.Options{
		Seed: seed, Target: new(0.0), Limits: ga.Limits{Evaluations: evaluations},
	})
	if err != nil {
		return 0, err
	}

	best, names := result.BestRun.Best, []string{"power"}
	for aggregate := range slices.Chunk(best.Values, aggregateSize) {
		names = append(names, describe(aggregate))
	}
	tree := grow(tabulate(known, best.Values), depth)
	tree.print(w, names, "")
	accuracy = 1 - float64(tree.mistakes(tabulate(unseen, best.Values)))/heldOut
	fmt.Fprintf(w, "\n%g mistakes in cross-validation, after %d evaluations\n", best.Fitness, result.BestRun.Evaluations)
	fmt.Fprintf(w, "%.2f%% right on %d held-out trains\n", 100*accuracy, heldOut)
	return accuracy, nil
}

// ends returns the variables of the search. Each reaches well outside its column, where it excludes no car.
func ends(trains []train, aggregates int) (variables []problems.Variable) {
	for a := range aggregates {
		for column, name := range carColumns {
			least, most := math.Inf(1), math.Inf(-1)
			for _, t := range trains {
				for _, c := range t.cars {
					least, most = min(least, c[column]), max(most, c[column])
				}
			}
			span := most - least
			variables = append(variables,
				problems.Variable{Name: fmt.Sprint("low_", name, a), Low: least - span, High: most},
				problems.Variable{Name: fmt.Sprint("high_", name, a), Low: least, High: most + span})
		}
	}
	return variables
}

// tabulate gives each train a row: its power, and a count of cars for each aggregate.
func tabulate(trains []train, aggregates []float64) []row {
	rows, features := make([]row, len(trains)), make([]int, 0, len(trains)*(1+len(aggregates)/aggregateSize))
	for i, t := range trains {
		first := len(features)
		features = append(features, t.power)
		for aggregate := range slices.Chunk(aggregates, aggregateSize) {
			count := 0
			for _, c := range t.cars {
				inside := 1
				for column, value := range c {
					inside &= oneIf(aggregate[2*column] <= value) & oneIf(value <= aggregate[2*column+1])
				}
				count += inside
			}
			features = append(features, count)
		}
		rows[i] = row{features[first:], oneIf(t.isPositive)}
	}
	return rows
}

// oneIf compiles without a branch, which the processor could not predict here.
func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

func describe(aggregate []float64) string {
	var intervals []string
	for column, name := range carColumns {
		low, high := math.Ceil(aggregate[2*column]), math.Floor(aggregate[2*column+1])
		intervals = append(intervals, fmt.Sprintf("%s %g to %g", name, low, high))
	}
	return "cars(" + strings.Join(intervals, ", ") + ")"
}
