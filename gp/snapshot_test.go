package gp

import (
	"cmp"
	"math"
	"reflect"
	"testing"

	"github.com/gpreg/gpreg/gp/internal/backend"
	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/internal/run"
)

// wavyLine is a line under what looks like noise.
func wavyLine() Data {
	x, y := make([]float64, 90), make([]float64, 90)
	for i := range x {
		x[i], y[i] = float64(i)/10, math.Sin(float64(i*i*i))+float64(i)/15
	}
	return Data{Features: [][]float64{x}, Target: y}
}

func TestRestoredSearchGoesOnAsIfUnbroken(t *testing.T) { checkRestore(t, run.Device{Kind: run.CPU}) }

func checkRestore(t *testing.T, device run.Device) {
	data := wavyLine()
	p := problem.New(data.Features, data.Target, DefaultOperators(), 30)
	b, err := backend.Open(device, run.Fast, 2, false)
	if err != nil {
		t.Fatal(err)
	}
	defer b.Close()
	for _, name := range Engines() {
		search := func(snapshot []byte, generations int) engine {
			s, err := newEngine(p, b, Options{Engine: name, Population: 100, Islands: 3, Seed: 3}, 3)
			if err == nil && snapshot != nil {
				err = s.Restore(snapshot)
			}
			if err == nil {
				_, err = run.Loop{Limits: Limits{Generations: generations}}.Run(t.Context(), s)
			}
			if err != nil {
				t.Fatal(err)
			}
			return s
		}
		snapshot, err := search(nil, 7).Snapshot()
		if err != nil {
			t.Fatal(err)
		}
		resumed, unbroken := search(snapshot, 12), search(nil, 12)
		if resumed.Status() != unbroken.Status() || !reflect.DeepEqual(resumed.Finalists(), unbroken.Finalists()) {
			t.Errorf("%s resumed: %v\nunbroken: %v", name, resumed.Status(), unbroken.Status())
		}
		if err := resumed.Restore(snapshot[:len(snapshot)/2]); err == nil {
			t.Errorf("%s accepted half a snapshot", name)
		}
	}
}

func TestStepCutShortAfterItsGenerationIsMadeUpOnResuming(t *testing.T) {
	data := wavyLine()
	data.Loss = "absolute"
	b, _ := backend.Open(run.Device{Kind: run.CPU}, run.Fast, 2, false)
	must := func(err error) {
		if t.Helper(); err != nil {
			t.Fatal(err)
		}
	}
	start := func() *irlsEngine {
		j, err := newJob(t.Context(), []Data{data}, Options{Islands: 2, Seed: 3})
		must(err)
		must(j.targets[0].start(t.Context(), b, j.Options, j.Seed))
		return j.targets[0].engine.(*irlsEngine)
	}
	unbroken, cut, resumed := start(), start(), start()
	must(unbroken.Step(t.Context()))
	must(cut.engine.Step(t.Context()))
	cut.IsStale = true
	if reflect.DeepEqual(cut.Formula, unbroken.Formula) {
		t.Fatal("the first generation did not change the incumbent")
	}
	snapshot, err := cut.Snapshot()
	must(cmp.Or(err, resumed.Restore(snapshot), resumed.Step(t.Context()), unbroken.Step(t.Context())))
	if !reflect.DeepEqual(resumed.Finalists(), unbroken.Finalists()) {
		t.Errorf("resumed: %v\nunbroken: %v", resumed.Finalists(), unbroken.Finalists())
	}
}
