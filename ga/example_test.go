package ga_test

import (
	"context"
	"fmt"
	"log"

	"github.com/gpreg/gpreg/ga"
	"github.com/gpreg/gpreg/ga/problems"
)

func ExampleOptimize() {
	instance, err := problems.New("rosenbrock", problems.Options{Size: 3, Genome: "integer"})
	if err != nil {
		log.Fatal(err)
	}
	result, err := ga.Optimize(context.Background(), instance.Problem, ga.Options{Seed: 1, Device: "cpu"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.BestRun.Stopped, result.BestRun.Best.Values)
	// Output: solved [1 1 1]
}

// A search that stopped at its limit goes on from a checkpoint.
func ExampleJournal() {
	instance, err := problems.New("onemax", problems.Options{Size: 500})
	if err != nil {
		log.Fatal(err)
	}
	options := ga.Options{Seed: 1, Device: "cpu"}
	options.Journal.OnCheckpoint = func(checkpoint []byte) { options.Journal.Resume = checkpoint }
	for _, options.Limits.Generations = range []int{2, 5} {
		result, err := ga.Optimize(context.Background(), instance.Problem, options)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(result.BestRun.Generations, result.BestRun.Stopped)
	}
	// Output:
	// 2 generations
	// 5 generations
}
