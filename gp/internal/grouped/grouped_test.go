package grouped

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/gpreg/gpreg/gp/internal/loss"
	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/rpn"
	"github.com/gpreg/gpreg/tree"
)

func TestSplit(t *testing.T) {
	if got := Split([]int{1, 0, 1, 2, 0}); !reflect.DeepEqual(got, [][]int{{1, 4}, {0, 2}, {3}}) {
		t.Errorf("got %v", got)
	}
}

func TestDrawLeadsWithTheLargestOfADozenGroups(t *testing.T) {
	var groups []int
	for g := range 30 {
		groups = append(groups, slices.Repeat([]int{g}, 40+(g*7)%30)...) // most for group 17
	}
	picks, met := Draw(Split(groups), 12*35, rand.New(rand.NewPCG(1, 1)).IntN), map[int]bool{}
	for _, rows := range picks {
		own := slices.Compact(loss.Gather(groups, rows))
		if met[own[0]] = true; len(own) != 1 || len(slices.Compact(slices.Sorted(slices.Values(rows)))) != 35 {
			t.Errorf("drew the rows %v", rows)
		}
	}
	if len(met) != 12 || groups[picks[0][0]] != 17 {
		t.Errorf("drew from %v, led by %d", met, groups[picks[0][0]])
	}
}

func TestSampleFitsEachGroupApart(t *testing.T) {
	// Through the origin, the slopes are 1.4 and 10.2, and they leave 0.2 and 0.8.
	x := [][]float64{{1, 2}}
	sample, err := Load(rpn.NewEvaluator(run.Double, run.NewPool(1)), []batch.Rows{{Variables: x, Target: []float64{1, 3}}, {Variables: x, Target: []float64{11, 20}}})
	if err != nil {
		t.Fatal(err)
	}
	defer sample.Release()
	fits := &batch.Fits{Effort: batch.Effort{Steps: 20, Tries: 4}}
	new(rpn.Compiler).AppendModel(&fits.Programs, tree.Call(tree.Mul, tree.Variable(0), tree.Variable(1)), 1, []float64{1})
	fits.Add(batch.FitTask{Bar: float32(math.Inf(1)), Free: 1})
	if err := sample.Fit(t.Context(), fits); err != nil || !floats.EqualApprox([]float64{fits.Constants[0], fits.Errors[0]}, []float64{1.4, 1}, 1e-6) {
		t.Errorf("got the constants %v and the errors %v (%v)", fits.Constants, fits.Errors, err)
	}
}

// decays is a*exp(-k*x) in three groups, to be fitted from a start of 1 for everything.
func decays(a, k [3]float64, noise float64) *Joint {
	j := &Joint{Features: make([][]float64, 1), IsShared: make([]bool, 2)}
	j.Tree = tree.Call(tree.Mul, tree.Variable(1), tree.Call(tree.Exp, tree.Call(tree.Neg, tree.Call(tree.Mul, tree.Variable(2), tree.Variable(0)))))
	j.PerGroup = [][]float64{{1, 1, 1}, {1, 1, 1}}
	rng := rand.New(rand.NewPCG(1, 1))
	for i := range 60 {
		g, x := i%3, float64(i/3)/5
		j.Features[0], j.Groups = append(j.Features[0], x), append(j.Groups, g)
		j.Measure.Target = append(j.Measure.Target, a[g]*math.Exp(-k[g]*x)+noise*rng.NormFloat64())
	}
	return j
}

func TestTuneFindsSharedAndOwnConstants(t *testing.T) {
	j := decays([3]float64{2, 5, 30}, [3]float64{0.7, 0.7, 0.7}, 0)
	j.IsShared[1] = true
	if j.Tune(1, 1e-12) {
		t.Error("one round was said to be enough")
	}
	if !j.Tune(100, 1e-12) || !floats.EqualApprox(slices.Concat(j.PerGroup...), []float64{2, 5, 30, 0.7, 0.7, 0.7}, 1e-9) || j.Free() != 4 {
		t.Errorf("got %v, of which %d are free", j.PerGroup, j.Free())
	}
}

func TestShareJoinsOnlyTheConstantsThatAgree(t *testing.T) {
	for want, j := range map[[2]bool]*Joint{
		{false, false}: decays([3]float64{2, 3, 4}, [3]float64{0.5, 0.7, 0.9}, 0.01),
		{false, true}:  decays([3]float64{2, 3, 4}, [3]float64{0.7, 0.7, 0.7}, 0.01),
		{true, false}:  decays([3]float64{3, 3, 3}, [3]float64{0.5, 0.7, 0.9}, 0.01),
		{true, true}:   decays([3]float64{3, 3, 3}, [3]float64{0.7, 0.7, 0.7}, 0),
	} {
		tune := func() { j.Tune(50, 1e-9) }
		tune()
		if j.Share(2, 1e-9, tune); !slices.Equal(j.IsShared, want[:]) {
			t.Errorf("of %v, shared %v, want %v", j.PerGroup, j.IsShared, want)
		}
	}
}
