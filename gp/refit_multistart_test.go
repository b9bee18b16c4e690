package gp_test

import (
	"math"
	"slices"
	"testing"

	"github.com/gpreg/gpreg/gp"
)

func noStarts(count int) []gp.Constant {
	return slices.Repeat([]gp.Constant{startAt(math.NaN())}, count)
}

func wantConstants(t *testing.T, got *gp.Refitted, tolerance float64, want ...float64) {
	t.Helper()
	for j, c := range got.Constants {
		if !(math.Abs(c.Value/want[j]-1) <= tolerance) {
			t.Errorf("%s is %v, want %v", c.Name, c.Value, want[j])
		}
	}
}

func peakAt(place float64) func(x float64) float64 {
	return func(x float64) float64 { return 5*math.Exp(-math.Pow((x-place)/4, 2)) + 2 + 0.01*math.Sin(x*x) }
}

func TestRefitNeedsNoStartsUnderAnyLoss(t *testing.T) {
	const peak = "a*exp(-((x - b)/c)^2) + d"
	for _, loss := range []string{"squared", "relative", "log", "poisson", "huber", "quantile:0.7", "abs(target - prediction)^1.5"} {
		t.Run(loss, func(t *testing.T) {
			data := curve(80, peakAt(61))
			if data.Loss = loss; loss == "huber" {
				data.Target[9] = 300
			}
			wantConstants(t, mustRefit(t, data, peak, "", noStarts(4)...), 0.01, 5, 61, 4, 2)
		})
	}
	data := curve(3000, peakAt(2222))
	data.Weights, data.Sigmas = slices.Repeat([]float64{1}, 3000), slices.Repeat([]float64{0.01}, 3000)
	data.Target[9], data.Weights[9], data.Target[50], data.Sigmas[50] = 1e9, 0, 1e3, 1e6
	wantConstants(t, mustRefit(t, data, peak, "", slices.Repeat([]gp.Constant{startAt(1)}, 4)...), 0.01, 5, 2222, 4, 2)
}

func TestRefitLeavesAStartThatHasNoValue(t *testing.T) {
	data := curve(9, func(x float64) float64 { return 2 * math.Log(11-x) })
	wantConstants(t, mustRefit(t, data, "a*log(b - x)", "", startAt(1), startAt(6)), 1e-9, 2, 11)
}

func TestRefitKeepsTheUsersMinimumUnlessAnotherIsClearlyBetter(t *testing.T) {
	for _, test := range []struct{ rival, want float64 }{{1.001, 20}, {1.5, 60}} {
		data := curve(80, func(x float64) float64 {
			return math.Exp(-math.Pow((x-20)/3, 2)) + test.rival*math.Exp(-math.Pow((x-60)/3, 2))
		})
		for _, height := range []float64{1, math.NaN()} {
			wantNear(t, "the place", mustRefit(t, data, "a*exp(-((x - b)/3)^2)", "", startAt(height), startAt(21)).Constants[1].Value, test.want)
		}
		bounded := gp.Constant{Value: math.NaN(), High: 40}
		wantNear(t, "the bounded place", mustRefit(t, data, "a*exp(-((x - b)/3)^2)", "", startAt(1), bounded).Constants[1].Value, 20)
	}
}

func TestRefitStartsEachGroupApart(t *testing.T) {
	places := []float64{12, 70, 40}
	data := gp.Data{Features: make([][]float64, 1)}
	for g, place := range places {
		own := curve(80, peakAt(place))
		data.Features[0], data.Target = append(data.Features[0], own.Features[0]...), append(data.Target, own.Target...)
		data.Groups = append(data.Groups, slices.Repeat([]int{g}, 80)...)
	}
	constants := noStarts(4)
	constants[1].PerGroup = []float64{1, 1, 1}
	got := mustRefit(t, data, "a*exp(-((x - b)/c)^2) + d", "", constants...)
	wantConstants(t, got, 0.01, 5, places[0], 4, 2)
	if !slices.EqualFunc(got.Constants[1].PerGroup, places, func(a, b float64) bool { return math.Abs(a-b) < 0.1 }) {
		t.Errorf("the places are %v", got.Constants[1].PerGroup)
	}
}

func TestRefitSaysWhenItsBestIsNoAnswer(t *testing.T) {
	convex := curve(20, func(x float64) float64 { return math.Pow(x, 1.2) })
	mustRefit(t, convex, "a*x/(b^2 + x)", "not_converged: the fit did not converge: a and b run off", noStarts(2)...)
	mustRefit(t, curve(20, roughLine), "2*x + 4 + 1/a^2", "not_converged: the fit did not converge: a runs off", startAt(1))
	mustRefit(t, curve(20, roughLine), "a*exp(-x)", "worse_than_mean", startAt(1))
	pole := mustRefit(t, curve(20, func(x float64) float64 { return 3 / (x - 7.4) }), "a/(x - b)", "pole", noStarts(2)...)
	wantConstants(t, pole, 1e-9, 3, 7.4)
	sinc := curve(20, func(x float64) float64 { return math.Sin(x-7.4) / (x - 7.4) })
	wantConstants(t, mustRefit(t, sinc, "sin(x - a)/(x - a)", "", noStarts(1)...), 1e-9, 7.4)
}

func TestRefitOfAWaveGivesItsPlainestConstants(t *testing.T) {
	data := curve(60, func(x float64) float64 { return -2 * math.Sin(1-0.9*x) })
	wantConstants(t, mustRefit(t, data, "a*sin(b*x + c)", "", noStarts(3)...), 1e-9, 2, 0.9, -1)
}
