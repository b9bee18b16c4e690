package gp_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/gp"
)

func ExampleFit() {
	data := gp.Data{
		Features: [][]float64{{1, 2, 3, 4, 5, 6, 7, 8}, {3, 1, 4, 1, 5, 9, 2, 6}},
		Target:   []float64{4, 3, 7, 5, 10, 15, 9, 14},
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	result, err := gp.Fit(ctx, data, gp.Options{
		Seed: 1, Device: "cpu",
		OnProgress: func(p gp.Progress) { log.Printf("RMSE %.3g after %v", p.RMSE, p.Elapsed) },
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Best.Tree.Eval([]float64{20, 22}), result.Stopped)
	// Output: 42 solved
}

func ExampleRefit() {
	data := gp.Data{
		Features: [][]float64{{0.5, 1, 2, 4, 8, 16}},
		Target:   []float64{2.1, 3.3, 4.9, 6.8, 7.9, 8.9},
	}
	formula, _ := formulas.Parse("Vmax*S/(Km + S)", []string{"S", "Vmax", "Km"})
	result, err := gp.Refit(context.Background(), data, formula, []gp.Constant{{Name: "Vmax", Value: 1}, {Name: "Km", Value: 1}})
	if err != nil {
		panic(err)
	}
	for _, c := range result.Constants {
		fmt.Printf("%s = %.2f ± %.2f\n", c.Name, c.Value, c.StdErr)
	}
	// Output:
	// Vmax = 9.97 ± 0.13
	// Km = 1.99 ± 0.08
}

func ExampleEvaluate() {
	data := gp.Data{Features: [][]float64{{1, 2, 3, 4}}, Target: []float64{2.5, 3.5, 6.5, 7.5}}
	line, _ := formulas.Parse("2*x", []string{"x"})
	scored, err := gp.Evaluate(data, gp.Formula{Tree: line})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("RMSE %.2f, predictions %v\n", scored.RMSE, data.Predict(scored))
	// Output: RMSE 0.50, predictions [2 4 6 8]
}
