package problems

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/gpreg/gpreg/internal/genetic"
	"github.com/gpreg/gpreg/internal/run"
)

func randomPoints(p *genetic.Problem, count int) (genomes []genetic.Genome) {
	random := rand.New(rand.NewPCG(1, 2))
	for range count {
		genes := make([]float64, p.Length)
		for i := range genes {
			genes[i] = p.Low[i] + random.Float64()*(p.High[i]-p.Low[i])
		}
		genomes = append(genomes, genomeWith(p, genes...))
	}
	return genomes
}

// published is each problem as its paper gives it.
func published(name string, x []float64) []float64 {
	var sum, waves, squares float64
	for i, v := range x[1:] {
		if sum, waves = sum+v, waves+v*v-10*math.Cos(4*math.Pi*v); i > 0 {
			squares += (v - 0.5) * (v - 0.5)
		}
	}
	f, n := x[0], float64(len(x)-1)
	switch g := 1 + 9*sum/n; name {
	case "zdt1":
		return []float64{f, g * (1 - math.Sqrt(f/g))}
	case "zdt2":
		return []float64{f, g * (1 - f*f/g/g)}
	case "zdt3":
		return []float64{f, g * (1 - math.Sqrt(f/g) - f/g*math.Sin(10*math.Pi*f))}
	case "zdt4":
		g = 1 + 10*n + waves
		return []float64{f, g * (1 - math.Sqrt(f/g))}
	case "zdt6":
		f, g = 1-math.Exp(-4*f)*math.Pow(math.Sin(6*math.Pi*f), 6), 1+9*math.Pow(sum/n, 0.25)
		return []float64{f, g * (1 - f*f/g/g)}
	}
	r, a, b := 1+squares, x[0]*math.Pi/2, x[1]*math.Pi/2
	return []float64{r * math.Cos(a) * math.Cos(b), r * math.Cos(a) * math.Sin(b), r * math.Sin(a)}
}

func TestTradeOffsAreAsPublished(t *testing.T) {
	for _, e := range tradeOffs() {
		instance, err := New(e.Name, Options{})
		if err != nil {
			t.Fatal(err)
		}
		p, _ := genetic.Open(instance.Problem, genetic.MathOf(instance.Problem))
		if p.Math != run.Fast || p.Length != e.Size || p.Card.Refusal != nil || !slices.Equal(p.Reference, slices.Repeat([]float64{1.1}, e.Objectives)) {
			t.Errorf("%s: got %+v", e.Name, p)
		}
		for _, g := range randomPoints(p, 20) {
			scoreOf(p, g)
			s := p.Solution(g)
			for i, want := range published(e.Name, s.Values) {
				if got := genetic.ObjectivesOf(g, e.Objectives)[i]; math.Abs(s.Objectives[i]-want) > 1e-11 || math.Abs(got-want) > 1e-5*(1+want) {
					t.Errorf("%s: got %v and %v, want %v", e.Name, s.Objectives[i], got, want)
				}
			}
		}
	}
}

func TestDTLZ2HasItsFrontOnTheUnitSphere(t *testing.T) {
	for _, objectives := range []int{2, 5} {
		instance, err := New("dtlz2", Options{Objectives: objectives})
		if err != nil {
			t.Fatal(err)
		}
		p, _ := genetic.Open(instance.Problem, run.Double)
		genes := slices.Concat([]float64{0.1, 0.7, 0.3, 0.9}[:objectives-1], slices.Repeat([]float64{0.5}, 10))
		if s := p.Solution(genomeWith(p, genes...)); math.Abs(mat.NewVecDense(objectives, s.Objectives).Norm(2)-1) > 1e-14 || p.Length != len(genes) {
			t.Errorf("got %v", s.Objectives)
		}
	}
}

func TestRotatedEllipsoidHasItsCondition(t *testing.T) {
	const size = 6
	instance, err := New("rotated-ellipsoid", Options{Size: size})
	if err != nil {
		t.Fatal(err)
	}
	p, _ := genetic.Open(instance.Problem, genetic.MathOf(instance.Problem))
	beside := func(i, j int, step float64) float64 {
		x := slices.Clone(instance.Shift)
		x[i]++
		x[j] += step
		return scoreOf(p, genomeWith(p, x...)).Objective
	}
	form := mat.NewDense(size, size, nil)
	form.Apply(func(i, j int, _ float64) float64 { return (beside(i, j, 1) - beside(i, j, -1)) / 4 }, form)
	if condition := mat.Cond(form, 2); math.Abs(condition-1e6) > 1 || math.Abs(form.At(0, 1)) < 1 || beside(0, 0, -1) != 0 || p.Goal != 1e-8 || p.Math != run.Double {
		t.Errorf("got the condition %v of %v", condition, form)
	}
	if instance, err = New("rotated-ellipsoid", Options{Size: mostRotated}); err != nil {
		t.Fatal(err)
	}
	if p, _ = genetic.Open(instance.Problem, run.Fast); p.Card.Refusal != nil {
		t.Error(p.Card.Refusal)
	}
}

func TestWrittenProblemsCheckTheirOptions(t *testing.T) {
	for _, c := range []struct {
		name, want string
		Options
	}{
		{"zdt1", "at least two", Options{Size: 1}}, {"zdt1", "--objectives does not apply", Options{Objectives: 3}},
		{"dtlz2", "--objectives must be", Options{Objectives: 1}}, {"dtlz2", "--size 5 or more", Options{Objectives: 5, Size: 4}},
		{"rotated-ellipsoid", "from 2 to 200", Options{Size: 201}},
	} {
		if err := Validate(c.name, c.Options); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.name, err, c.want)
		}
	}
}
