// Package simulated makes trajectories of known systems, and candidates like those that a search would try on them.
// They time and test the devices that fit systems.
package simulated

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/internal/dynamics"
	"github.com/gpreg/gpreg/tree"
)

// Law is a system with a start. Its variables are an input u, which is a sine of time, and the states x1, x2 and so on.
type Law struct {
	// Rates has the terms of each, between semicolons. A term is a coefficient, a space and a formula.
	Rates []string
	Start []float64
	Span  float64 // the time of a run
}

// Laws are of one to four states.
var Laws = []Law{
	{[]string{"0.8 x1; -0.08 x1^2"}, []float64{0.5}, 10},
	{[]string{"1.1 x1; -0.4 x1*x2", "0.1 x1*x2; -0.4 x2"}, []float64{10, 5}, 25},
	{[]string{"1 x2", "-2.5 sin(x1); -0.3 x2; 0.7 u"}, []float64{2, 0}, 20},
	{[]string{"-1.5 x1/(2+x1); 0.2 x2", "1.2 x1/(2.5+x1); -0.5 x2"}, []float64{8, 0.5}, 15},
	{[]string{"-1.4 x1*x2", "1.4 x1*x2; -0.3 x2", "0.3 x2"}, []float64{0.98, 0.02, 0.01}, 20},
	{[]string{"10 x2; -10 x1", "28 x1; -1 x1*x3; -1 x2", "1 x1*x2; -2.7 x3"}, []float64{-8, 7, 27}, 6},
	{[]string{"1 x2", "-2 x1; 0.8 x3; -0.3 x1^3", "1 x4", "-1.5 x3; 0.6 x1; -0.1 x4"}, []float64{1.5, 0, -0.5, 0.3}, 20},
	{[]string{"1 exp(-0.5*x4); -0.4 x1", "0.9 x1; -0.5 x2", "0.7 x2; -0.3 x3*x4", "0.6 x3; -0.2 x4"},
		[]float64{3, 1, 0.2, 0.1}, 15},
}

// term has a shape whose constants are fitted too, other than exponents.
type term struct {
	coefficient float64
	shape       tree.Tree
}

type system [][]term

// parse panics at a fault, since its texts are written in the source.
func parse(text string, states int) tree.Tree {
	names := []string{"u"}
	for k := range states {
		names = append(names, fmt.Sprint("x", k+1))
	}
	shape, err := formulas.Parse(text, names)
	if err != nil {
		panic(err)
	}
	return shape
}

func (l Law) system() system {
	s := make(system, len(l.Rates))
	for k, rate := range l.Rates {
		for text := range strings.SplitSeq(rate, "; ") {
			number, formula, _ := strings.Cut(text, " ")
			coefficient, err := strconv.ParseFloat(number, 64)
			if err != nil {
				panic(err)
			}
			s[k] = append(s[k], term{coefficient, parse(formula, len(s))})
		}
	}
	return s
}

// Shot returns the law with its true numbers and no cutoff.
func (l Law) Shot() dynamics.Shot { return l.system().shot() }

func (s system) shot() dynamics.Shot {
	shot := dynamics.Shot{Numbers: make([]float64, len(slices.Concat(s...))), Cutoff: math.Inf(1)}
	shot.Moves = make([]dynamics.Move, len(shot.Numbers))
	linear := 0
	for _, terms := range s {
		rate := tree.Constant(0)
		for i, t := range terms {
			product := tree.Call(tree.Mul, tree.Constant(t.coefficient), t.shape)
			shot.Numbers[linear], product[0].Param = t.coefficient, uint16(linear+1)
			linear++
			for j := 1; j < len(product)-1; j++ {
				if node := &product[j]; node.Op == tree.Const && product[j+1].Op != tree.Pow {
					shot.Numbers, shot.Moves = append(shot.Numbers, node.Value), append(shot.Moves, dynamics.Ratio)
					node.Param = uint16(len(shot.Numbers))
				}
			}
			if i > 0 {
				product = tree.Call(tree.Add, rate, product)
			}
			rate = product
		}
		shot.Rates = append(shot.Rates, rate)
	}
	return shot
}

// Candidates returns systems that differ from the law by one or two edits, and whose numbers are off by about a tenth.
func (l Law) Candidates(count int, random *rand.Rand) (shots []dynamics.Shot) {
	law, d := l.system(), len(l.Rates)
	var factors []tree.Tree
	for k := range d {
		for _, text := range []string{"X", "X", "X", "X^2", "X^3", "sin(0.8*X)", "exp(-0.1*X)", "X/(3+X^2)", "tanh(0.5*X)"} {
			factors = append(factors, parse(strings.ReplaceAll(text, "X", fmt.Sprint("x", k+1)), d))
		}
	}
	factor := func() tree.Tree { return factors[random.IntN(len(factors))] }
	for range count {
		s := slices.Clone(law)
		for range 1 + random.IntN(2) {
			k := random.IntN(d)
			rate := slices.Clone(s[k])
			switch at, edit := random.IntN(len(rate)), random.IntN(6); {
			case edit == 0 && len(rate) > 1:
				rate = slices.Delete(rate, at, at+1)
			case edit == 1:
				rate[at].shape = factor()
			case edit == 2:
				rate[at].shape = tree.Call(tree.Mul, rate[at].shape, factor())
			case edit == 3:
				rate = append(rate, term{0.01, tree.Call(tree.Mul, factor(), factor())})
			default:
				rate = append(rate, term{0.01, factor()})
			}
			s[k] = rate
		}
		shot := s.shot()
		for j := range shot.Numbers {
			shot.Numbers[j] *= math.Exp(0.1 * random.NormFloat64())
		}
		shots = append(shots, shot)
	}
	return shots
}

// Sampling says how a law is measured. Deviations are shares of each state's spread.
type Sampling struct {
	Nodes, Runs int     // The nodes are those of each run.
	Noise       float64 // the deviation of a measurement
	Drift       float64 // the deviation that the reference allows disturbances to add over a run
	Gaps        float64 // the share of the measurements that are missing
}

// Reference returns the law's true path, with noisy measurements of it.
func (l Law) Reference(s Sampling, random *rand.Rand) *dynamics.Reference {
	const wide = 1e6 // a prior, in variances of a measurement
	d, step := len(l.Rates), l.Span/float64(s.Nodes-1)
	r := &dynamics.Reference{Points: make([][]float64, 1+d), Scoring: make([]dynamics.Scoring, d)}
	for run := range s.Runs {
		l.integrate(r.Points, 1+0.1*float64(run), 2*s.Nodes, step/2)
		r.Steps = append(append(r.Steps, slices.Repeat([]float64{step}, s.Nodes-1)...), 0)
	}
	size := len(r.Steps) * d
	r.Residuals, r.Variances, r.Disturbances = make([]float64, size), make([]float64, size), make([]float64, size)
	for k := range d {
		r.States = append(r.States, 1+k)
		spread := stat.PopStdDev(r.Points[1+k], nil)
		noise, drift := s.Noise*spread, s.Drift*spread
		r.Scoring[k] = dynamics.Scoring{Prior: wide * noise * noise, Count: -float64(s.Runs), LeastScale: 1e-6}
		for node, step := range r.Steps {
			if r.Disturbances[node*d+k] = drift * drift * step / l.Span; random.Float64() >= s.Gaps {
				r.Residuals[node*d+k], r.Variances[node*d+k] = noise*random.NormFloat64(), noise*noise
				r.Scoring[k].Count++
			}
		}
	}
	return r
}

// integrate appends so many points of one run to each variable, by the classical Runge-Kutta method.
func (l Law) integrate(points [][]float64, startScale float64, count int, interval float64) {
	const parts, frequency = 4, 1.3
	rates, h := l.Shot().Rates, interval/parts
	slopesAt := func(time float64, x []float64, ahead float64, direction []float64) (slopes []float64) {
		row := append([]float64{math.Sin(frequency * (time + ahead))}, x...)
		floats.AddScaled(row[1:], ahead, direction)
		for _, rate := range rates {
			slopes = append(slopes, rate.Eval(row))
		}
		return slopes
	}
	x := floats.ScaleTo(make([]float64, len(rates)), startScale, l.Start)
	for i := range count * parts {
		time := float64(i) * h
		if i%parts == 0 {
			for j, value := range append([]float64{math.Sin(frequency * time)}, x...) {
				points[j] = append(points[j], value)
			}
		}
		first := slopesAt(time, x, 0, x)
		second := slopesAt(time, x, h/2, first)
		third := slopesAt(time, x, h/2, second)
		fourth := slopesAt(time, x, h, third)
		for k := range x {
			x[k] += h / 6 * (first[k] + 2*second[k] + 2*third[k] + fourth[k])
		}
	}
}
