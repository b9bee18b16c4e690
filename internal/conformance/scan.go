package conformance

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/tree"
)

func (s Suite) testScan(t *testing.T) {
	t.Run("choice of part", s.testChoiceOfPart)
	t.Run("many scans of one model", s.testScansOfOneModel)
	for _, rows := range modelRowCounts {
		t.Run(fmt.Sprintf("planted parts on %d rows", rows), func(t *testing.T) { s.testPlantedParts(t, rows) })
		t.Run(fmt.Sprintf("random models on %d rows", rows), func(t *testing.T) { s.testRandomScans(t, rows) })
	}
}

const plantedPart = "cos(2*z)*x"

// planting is a parent and the truth, which differ only in the site.
type planting struct {
	outer, site string    // outer has V for the site, and may use the constants a to c
	grown       string    // the true site, from V and the part P
	coef        float64   // of P
	steps       []float64 // of the directions, before those of any kept constants
	task        batch.ScanTask
}

func plantings() []planting {
	add := func(power int8) batch.ScanTask { return batch.ScanTask{Join: batch.AddPart, Power: power} }
	multiply := func(power int8) batch.ScanTask { return batch.ScanTask{Join: batch.MultiplyPart, Power: power} }
	joins := []planting{
		{grown: "g*V+P", task: add(1)},
		{grown: "1/(g/V+P)", task: add(-1)},
		{grown: "sqrt(g*V^2+P)", task: add(2)},
		{grown: "V*(g+P)", task: multiply(1)},
		{grown: "V/(g+P)", task: multiply(-1)},
		{grown: "V*sqrt(g+P)", task: multiply(2)},
		{grown: "V/sqrt(g+P)", task: multiply(-2)},
		{grown: "V*exp(g-1+P)", task: multiply(0)},
	}
	var all []planting
	for _, p := range joins {
		// A tangent needs a small change. A secant at the root takes a large one.
		p.site, p.coef, p.steps = "x+1", 0.002, []float64{0.001}
		for _, p.outer = range []string{"V", "log(y+V)*y", "exp(b*z)/(c*y+V)"} {
			all = append(all, p)
		}
		if p.task.Power != 1 {
			p.outer, p.coef, p.steps, p.task.Secant = "V", 0.2, []float64{0.1}, true
			all = append(all, p)
		}
	}
	return append(all,
		planting{"y*V", "x+1", "P", 2, nil, batch.ScanTask{Join: batch.ReplaceSite, Power: 1}},
		planting{"y*V", "x+1", "g*V+0.3+P", 2, []float64{0.5, 0.3}, batch.ScanTask{Power: 1, Offset: true}},
		planting{"V", "x+1", "V*(g+P)*x^0.001/y^0.002", 0.002, []float64{0.001, 0.001, -0.002},
			batch.ScanTask{Join: batch.MultiplyPart, Power: 1, FirstLog: firstLog, Logs: 2}})
}

// libraryWith returns random parts, with the planted one at some places.
func libraryWith(rows *batch.Rows, places ...int) *batch.Library {
	parts := randomParts(rand.New(rand.NewPCG(5, 5)), 300)
	for _, place := range places {
		parts[place] = parse(plantedPart)
	}
	return newLibrary(rows, parts)
}

func (s Suite) testPlantedParts(t *testing.T, rowCount int) {
	const place = 277
	rows := modelRows(rowCount, true)
	library := libraryWith(&rows, place)
	for _, p := range plantings() {
		within := func(site string) model {
			return linearModel([]float64{1, 0.3, 0.8}, strings.ReplaceAll(p.outer, "V", "("+site+")"))
		}
		gain := 1.0
		if len(p.steps) > 0 {
			gain += p.steps[0]
		}
		parent := within(p.site)
		part := fmt.Sprint(p.coef, "*", plantedPart)
		truth := within(strings.NewReplacer("V", "("+p.site+")", "g", fmt.Sprint(gain), "P", part).Replace(p.grown))
		if strings.Contains(p.outer, "b") {
			truth.constants[0], truth.constants[1] = 1.002, 0.299
			p.task.Kept, p.steps = 0b011, append(slices.Clip(p.steps), 0.002, -0.001)
		}
		// A site that is the only term is also the whole model.
		sites := []tree.Tree{parse(p.site)}
		if p.outer == "V" {
			sites = append(sites, nil)
		}
		var scans batch.Scans
		for _, parent.site = range sites {
			p.task.Share = 255
			parent.addScan(&scans, p.task)
		}
		rows.Target = truth.values(&rows)
		must(t, s.load(t, rows).Scan(t.Context(), &scans, library))
		for _, result := range scans.Results {
			isNear := func(got float32, want float64) bool { return math.Abs(float64(got)-want) <= 0.05*math.Abs(want) }
			steps := result.Steps[:len(p.steps)]
			if result.Part != place || !isNear(result.Coef, p.coef) || !slices.EqualFunc(steps, p.steps, isNear) {
				t.Errorf("%s in %s: got part %d times %g and steps %v, want %d, %g and %v",
					p.grown, p.outer, result.Part, result.Coef, steps, place, p.coef, p.steps)
			}
		}
	}
}

// testChoiceOfPart has three copies of the right part.
func (s Suite) testChoiceOfPart(t *testing.T) {
	rows := modelRows(100, false)
	rows.Target = linearModel([]float64{1, 1}, "y", plantedPart).values(&rows)
	places := []int{21, 150, 290}
	library := libraryWith(&rows, places...)
	library.Costs[places[0]]++
	parent := linearModel([]float64{1}, "y")

	var scans batch.Scans
	for seed := range uint32(40) {
		parent.addScan(&scans, batch.ScanTask{Price: 0.1, Seed: seed, Power: 1, Share: 60})
	}
	linearModel([]float64{1}, "log(z)").addScan(&scans, batch.ScanTask{Power: 1, Share: 255})
	sample := s.load(t, rows)
	must(t, sample.Scan(t.Context(), &scans, library))
	for i, task := range scans.Tasks[:40] {
		isScanned := func(part int) bool { return task.Scans(part/batch.LibraryWidth, library.CoreGroups) }
		// The cheaper copies come first, and the earlier wins their tie.
		preferred := []int{places[1], places[2], places[0]}
		got, want := int(scans.Results[i].Part), slices.IndexFunc(preferred, isScanned)
		if want >= 0 && got != preferred[want] || got >= 0 && !isScanned(got) {
			t.Errorf("seed %d: got part %d", task.Seed, got)
		}
	}
	if part := scans.Results[40].Part; part != -1 {
		t.Errorf("an unfit parent got part %d", part)
	}
	must(t, sample.Scan(t.Context(), &scans, newLibrary(&rows, nil)))
	if part := scans.Results[0].Part; part != -1 {
		t.Errorf("an empty library gave part %d", part)
	}
}

// testScansOfOneModel checks that the scores tell which term the part belongs to, and are the errors that it leaves.
func (s Suite) testScansOfOneModel(t *testing.T) {
	const place, price = 40, 0.1
	rows := modelRows(100, true)
	rows.Target = linearModel([]float64{1, 1, 0.5, 0.02}, "y", "z", "z*"+plantedPart, "sin(40*y)").values(&rows)
	library, parent := libraryWith(&rows, place), linearModel([]float64{1, 1}, "y", "z")
	task := batch.ScanTask{Price: price, Join: batch.MultiplyPart, Power: 1, Kept: 0b11, Free: 2, Share: 255}
	var shared, apart batch.Scans
	parent.compile(&shared.Programs)
	for term := range parent.terms {
		parent.site = parent.terms[term]
		parent.addScan(&apart, task)
		shared.Add(apart.Tasks[term])
	}
	sample := s.load(t, rows)
	must(t, sample.Scan(t.Context(), &shared, library))
	must(t, sample.Scan(t.Context(), &apart, library))
	if !slices.Equal(shared.Results, apart.Results) {
		t.Errorf("got %v from one model, and %v from two", shared.Results, apart.Results)
	}

	child := newFits(ordinary, linearModel([]float64{1, 1, 1}, "y", "z", "z*"+plantedPart))
	must(t, sample.Fit(t.Context(), child))
	wrong, right, want := shared.Results[0], shared.Results[1], child.Errors[0]*float64(1+price*library.Costs[place])
	if right.Part != place || math.Abs(float64(right.Score)-want) > 0.05*want || wrong.Score < 10*right.Score {
		t.Errorf("got part %d with the score %g, beside %g; want %d and %g", right.Part, right.Score, wrong.Score, place, want)
	}
}

func (s Suite) testRandomScans(t *testing.T, rowCount int) {
	rows, models, tasks, library := randomModels(rowCount, modelCount(rowCount))
	got, sample := newScans(models, tasks), s.load(t, rows)
	must(t, sample.Scan(t.Context(), got, library))
	_, want := reference(t, rowCount)
	agreed, agreedScores := 0, 0
	for i, result := range got.Results {
		w := want.Results[i]
		if result.Part == w.Part && math.Abs(float64(result.Coef-w.Coef)) <= 0.01*math.Abs(float64(w.Coef)) {
			agreed++
		}
		if math.Abs(float64(result.Score-w.Score)) <= 0.05*float64(w.Score) {
			agreedScores++
		}
		if i%20 == 7 {
			alone := newScans(models[i:i+1], tasks[i:])
			must(t, sample.Scan(t.Context(), alone, library))
			if alone.Results[0] != result {
				t.Errorf("%v: got %v alone and %v in a batch", models[i].terms, alone.Results[0], result)
			}
		}
	}
	checkAgreement(t, agreed, len(models), 0.88)
	checkAgreement(t, agreedScores, len(models), 0.85)
}
