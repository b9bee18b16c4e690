package export_test

import (
	"fmt"
	"log"

	"github.com/gpreg/gpreg/formulas/export"
	"github.com/gpreg/gpreg/formulas/model"
)

var planets = &model.Model{
	Target:    "period",
	Variables: []model.Variable{{Name: "axis_au", Column: "axis (AU)"}},
	Ranges:    map[string][2]float64{"axis_au": {0.39, 30}},
	Best:      model.Formula{Text: "365.25*axis_au^1.5", Size: 5},
}

func ExampleGenerate() {
	code, err := export.Generate(planets, planets.Best, export.Options{To: "excel", Sheet: []string{"planet", "axis (AU)"}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(code.Text)
	// Output: =IF(ISNUMBER(B2),365.25*B2^1.5,NA())
}

func ExampleRoundingCost() {
	cost, err := export.RoundingCost(planets, planets.Best, 3, nil, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("three digits move the period by up to %.0f days\n", cost.Largest)
	// Output: three digits move the period by up to 41 days
}
