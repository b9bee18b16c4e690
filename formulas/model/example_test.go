package model_test

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/gpreg/gpreg/datasets"
	"github.com/gpreg/gpreg/formulas/model"
)

func Example() {
	file, err := os.Open("testdata/version1.json")
	if err != nil {
		panic(err)
	}
	defer file.Close()
	saved, err := model.Read(file.Name(), file)
	if err != nil {
		panic(err)
	}
	data, err := saved.NewReader("new.csv", strings.NewReader("name,axis (AU)\nnear,1\nfar,4\nwrong,-1\n"), datasets.Options{}, nil)
	if err != nil {
		panic(err)
	}
	defer data.Close()
	fmt.Println(saved.Best.Text)
	for batch, err := range saved.Predict(context.Background(), saved.Best, data) {
		if err != nil {
			panic(err)
		}
		fmt.Println(batch.Values)
	}
	// Output:
	// 365.25*axis_au^1.5
	// [365.25 2922 NaN]
}
