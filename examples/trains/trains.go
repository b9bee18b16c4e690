package main

import "math/rand/v2"

// carColumns name the numbers of a car. Its height has no bearing on anything, though the search is not told so.
var carColumns = [...]string{"weight", "length", "height"}

type car [len(carColumns)]float64

type train struct {
	power      int
	cars       []car
	isPositive bool
}

// generate returns trains of five cars on average, of which about three in ten are positive: those with
// a power below 800 and two or more cars that weigh at least 400 and are no longer than 1600.
func generate(random *rand.Rand, count int) []train {
	between := func(low, high int) int { return low + random.IntN(high-low+1) }
	trains := make([]train, count)
	for i := range trains {
		t, matches := train{power: between(100, 1100)}, 0
		for range between(1, 9) {
			weight, length, height := between(100, 800), between(800, 2400), between(250, 450)
			if weight >= 400 && length <= 1600 {
				matches++
			}
			t.cars = append(t.cars, car{float64(weight), float64(length), float64(height)})
		}
		t.isPositive = t.power < 800 && matches >= 2
		trains[i] = t
	}
	return trains
}
