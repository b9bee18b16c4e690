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
	fmt.Println(result.Best.Stopped, result.Best.Best.Values)
	// Output: solved [1 1 1]
}
