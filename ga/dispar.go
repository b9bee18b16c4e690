package ga

import (
	"errors"
	"fmt"
)

var errIndivisible = errors.New("DISPAR needs equal sets with equally many winners")

// disparGroups returns the number of sets in which DISPAR, Maitre's parallel tournament, reduces count
// individuals to keep. With no size given,
// the sets are the smallest that will do, but 4 to 2 is preferred to 2 to 1.
func disparGroups(count, keep, size int) (int32, error) {
	const largestUsual = 64
	least := count / gcd(count, keep)
	switch {
	case size == 0 && least > largestUsual:
		return 0, fmt.Errorf("%w, and no small ones reduce %d to %d", errIndivisible, count, keep)
	case size == 0 && least == 2 && count%4 == 0:
		size = 4
	case size == 0:
		size = least
	case size%least != 0 || count%size != 0:
		return 0, fmt.Errorf("%w, and sets of %d cannot reduce %d to %d", errIndivisible, size, count, keep)
	}
	return int32(count / size), nil
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// nearestDivisible returns the least change of one flag that suits DISPAR.
func (o *Options) nearestDivisible() string {
	const reach = 100_000
	trial := *o
	for _, option := range []struct {
		flag  string
		value *int
		reach int
	}{
		{"reduction-size", &trial.ReductionSize, 8},
		{"surviving-offspring", &trial.SurvivingOffspring, reach},
		{"surviving-parents", &trial.SurvivingParents, reach},
		{"offspring", &trial.Offspring, reach},
	} {
		given := *option.value
		for distance := 1; given != 0 && distance <= option.reach; distance++ {
			for _, value := range []int{given + distance, given - distance} {
				if *option.value = value; value > 1 && trial.checkSizes() == nil {
					if _, err := trial.stages(); err == nil {
						return fmt.Sprintf("--%s %d", option.flag, value)
					}
				}
			}
		}
		*option.value = given
	}
	return "--engine generational with --reduction tournament, which takes any sizes"
}
