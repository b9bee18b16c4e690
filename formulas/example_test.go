package formulas_test

import (
	"fmt"

	"github.com/gpreg/gpreg/formulas"
)

func Example() {
	variables := []string{"length", "gravity"}
	period, err := formulas.Parse("(2 * pi) * (length / gravity) ** 0.5", variables)
	if err != nil {
		panic(err)
	}
	fmt.Println(formulas.Format(period, variables))
	fmt.Printf("size %d, value %.4f\n", period.Size(), period.Eval([]float64{1, 9.81}))

	_, err = formulas.Parse("2*lenght", variables)
	fmt.Println(err)
	// Output:
	// 2*pi*(length/gravity)^0.5
	// size 9, value 2.0061
	// position 3: unknown name "lenght"; did you mean length?
}

func ExampleFormatRounded() {
	variables := []string{"m", "r"}
	force, _ := formulas.Parse("6.67430151e-11*m/r^2", variables)
	fmt.Println(formulas.FormatRounded(force, variables, 4))
	// Output: 6.674e-11*m/r^2
}

func ExampleVariableNames() {
	fmt.Println(formulas.VariableNames([]string{"axis (AU)", "pH", "lambda", "Δt"}))
	// Output: [axis_au pH lambda_ delta_t]
}

func ExampleVocabulary() {
	definitions, err := formulas.Define([]string{"gauss(x)=exp(-x^2)"})
	if err != nil {
		panic(err)
	}
	vocabulary := formulas.Vocabulary{Variables: []string{"t"}, Definitions: definitions}
	pulse, err := vocabulary.Parse("3*gauss(t - 1)")
	if err != nil {
		panic(err)
	}
	fmt.Println(vocabulary.Format(definitions.Expand(pulse), 0))
	// Output: 3*exp(-(t - 1)^2)
}
