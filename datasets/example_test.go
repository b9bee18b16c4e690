package datasets_test

import (
	"context"
	"fmt"
	"strings"

	"github.com/gpreg/gpreg/datasets"
)

func Example() {
	const file = "planet,axis (AU),period\nEarth,1,365.25\nMars,1.524,686.98\n"
	reader, err := datasets.NewReader("planets.csv", strings.NewReader(file))
	if err != nil {
		panic(err)
	}
	period, err := reader.Find("period")
	if err != nil {
		panic(err)
	}
	fmt.Println(reader.Read(context.Background(), []int{period}))
	// Output: [[365.25 686.98]] 2 <nil>
}
