package problems_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"time"

	"github.com/gpreg/gpreg/ga"
	"github.com/gpreg/gpreg/ga/problems"
)

// The can that holds a litre, and takes the least metal.
func ExampleDefine() {
	instance, err := problems.Define(problems.Definition{
		Variables:   []problems.Variable{{Name: "r", Low: 1, High: 20}, {Name: "h", Low: 1, High: 40}},
		Objectives:  []problems.Objective{{Expression: "2*pi*r*(r + h)"}},
		Constraints: []string{"pi*r^2*h >= 1000"},
	})
	if err != nil {
		log.Fatal(err)
	}
	result, err := ga.Optimize(context.Background(), instance.Problem, ga.Options{Strategy: "auto", Seed: 1, Device: "cpu"})
	if err != nil {
		log.Fatal(err)
	}
	best := result.BestRun.Best
	fmt.Printf("%.1f at %.2f\n", best.Fitness, best.Values)
	// Output: 553.6 at [5.42 10.84]
}

// The angle at which a ball flies furthest through the air.
func ExampleDefine_function() {
	instance, err := problems.Define(problems.Definition{
		Variables:  []problems.Variable{{Name: "degrees", Low: 0, High: 90}},
		Objectives: []problems.Objective{{Expression: "distance", Maximize: true}},
		Outputs:    []string{"distance"},
		Function: func(values, outputs []float64) error {
			const speed, gravity, drag, step = 40, 9.8, 0.02, 0.01
			sin, cos := math.Sincos(values[0] * math.Pi / 180)
			x, y, u, v := 0.0, 0.0, speed*cos, speed*sin
			for y >= 0 {
				slowing := drag * math.Hypot(u, v) * step
				u, v = u-slowing*u, v-slowing*v-gravity*step
				x, y = x+u*step, y+v*step
			}
			outputs[0] = x - y*u/v
			return nil
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	result, err := ga.Optimize(ctx, instance.Problem, ga.Options{
		Strategy: "cma", Seed: 1, Limits: ga.Limits{Generations: 50},
		OnProgress: func(p ga.Progress) { log.Printf("%.1f m after %d throws", p.Fitness, p.Evaluations) },
	})
	if err != nil {
		log.Fatal(err)
	}
	best := result.BestRun.Best
	fmt.Printf("%.0f m at %.0f degrees\n", best.Fitness, best.Values[0])
	// Output: 55 m at 37 degrees
}
