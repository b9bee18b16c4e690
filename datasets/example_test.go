package datasets_test

import (
	"context"
	"fmt"
	"strings"

	"github.com/gpreg/gpreg/datasets"
)

func Example() {
	const file = "The inner planets\n\nplanet;period\n;days\nVenus;?\nEarth;365,25\nMars;686,98\n"
	reader, err := datasets.NewReader("planets.csv", strings.NewReader(file), datasets.Options{})
	if err != nil {
		panic(err)
	}
	defer reader.Close()
	column, err := reader.Find("period")
	if err != nil {
		panic(err)
	}
	table, err := reader.Read(context.Background(), []datasets.Request{{Column: column}})
	if err != nil {
		panic(err)
	}
	period := table.Columns[0]
	if period.Fault != nil {
		panic(period.Fault)
	}
	fmt.Println(period.Kind, period.Values, period.Unit)
	// Output: number [NaN 365.25 686.98] days
}

func ExampleReadTSPLIB() {
	const file = "TYPE: TSP\nDIMENSION: 3\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n1 0 0\n2 3 0\n3 3 4\n"
	cities, err := datasets.ReadTSPLIB("triangle.tsp", strings.NewReader(file))
	if err != nil {
		panic(err)
	}
	fmt.Println(cities.Count, cities.Distance(0, 2))
	// Output: 3 5
}
