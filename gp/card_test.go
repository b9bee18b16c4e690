//go:build cuda && linux

package gp

import (
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/gpreg/gpreg/gpukernels"
	"github.com/gpreg/gpreg/internal/run"
)

func needCard(t *testing.T) {
	t.Helper()
	if _, err := gpukernels.Cards(); err != nil && os.Getenv("GPREG_REQUIRE_GPU") != "1" {
		t.Skip(err)
	}
}

func TestCardRestoresSnapshots(t *testing.T) {
	needCard(t)
	checkRestore(t, run.Device{Kind: run.CUDA})
}

func TestCardFindsAFaintTerm(t *testing.T) {
	needCard(t)
	checkFaintTerm(t, "cuda")
}

func TestCardResultsDoNotDependOnThreads(t *testing.T) {
	needCard(t)
	for _, engine := range Engines() {
		for _, arithmetic := range []string{"fast", "double"} {
			var results []*Result
			for _, threads := range []int{1, 8} {
				result, err := Fit(t.Context(), wavyLine(), Options{
					Engine: engine, Device: "cuda", Math: arithmetic, Threads: threads, Islands: 4, Seed: 5, Limits: Limits{Generations: 6},
				})
				if err != nil {
					t.Fatal(err)
				}
				result.Settings = Options{Device: result.Settings.Device}
				results = append(results, result)
			}
			if !reflect.DeepEqual(results[0], results[1]) || results[0].Settings.Device != "cuda:0" || results[0].Best.R2 < 0.7 {
				t.Errorf("%s in %s: one thread gave %v, and eight gave %v", engine, arithmetic, results[0], results[1])
			}
		}
	}
}

// TestCardIsSteeredAsTheCPUIs fits a law that each kind of steering must recover, and compares the two devices' formulas.
func TestCardIsSteeredAsTheCPUIs(t *testing.T) {
	needCard(t)
	const rows = 400
	law := func(m, v float64) float64 { return 1.7*m*v*v + 3*m }
	column := func(of func(i int) float64) (values []float64) {
		for i := range rows {
			values = append(values, of(i))
		}
		return values
	}
	rng := rand.New(rand.NewPCG(1, 2))
	m, v := column(func(int) float64 { return 1 + rng.Float64() }), column(func(int) float64 { return 1 + 2*rng.Float64() })
	spoil := func(d *Data) {
		for i := 0; i < rows; i += 20 {
			d.Target[i] += 300
		}
	}
	for name, steer := range map[string]func(*Data, *Options){
		"huber":    func(d *Data, _ *Options) { spoil(d); d.Loss = "huber" },
		"absolute": func(d *Data, _ *Options) { spoil(d); d.Loss = "absolute" },
		"quantile": func(d *Data, _ *Options) { spoil(d); d.Loss = "quantile:0.4" },
		"relative": func(d *Data, _ *Options) { d.Loss = "relative" },
		"log":      func(d *Data, _ *Options) { d.Loss = "log" },
		"poisson":  func(d *Data, _ *Options) { d.Loss = "poisson" },
		"own loss": func(d *Data, _ *Options) { d.Loss = "(target-prediction)^2/target" },
		"weights": func(d *Data, _ *Options) {
			spoil(d)
			d.Weights = column(func(i int) float64 { return float64(i % 20) })
		},
		"sigmas":   func(d *Data, _ *Options) { d.Sigmas = column(func(i int) float64 { return 1e-3 * m[i] }) },
		"units":    func(d *Data, _ *Options) { d.Units = []string{"kg", "m/s", "J"} },
		"guess":    func(d *Data, _ *Options) { d.Guesses = []string{"x1*x2^2"} },
		"template": func(_ *Data, o *Options) { o.Template = "x1*f(x2)" },
		"define":   func(_ *Data, o *Options) { o.Define = []string{"hypot2(a,b)=a^2+b^2"} },
		"rules": func(_ *Data, o *Options) {
			o.Positive, o.Rising, o.MaxNesting, o.Exponents = true, []string{"x2"}, []string{"function:function=0"}, "0:3"
		},
		"groups": func(d *Data, _ *Options) {
			for i := range rows {
				d.Groups = append(d.Groups, i%2)
				d.Target[i] *= float64(1 + i%2)
			}
		},
	} {
		for _, device := range []string{"cpu", "cuda"} {
			data := Data{Features: [][]float64{m, v}, Target: column(func(i int) float64 { return law(m[i], v[i]) })}
			options := Options{Device: device, Seed: 3, Islands: 8, Limits: Limits{Generations: 12}}
			steer(&data, &options)
			result, err := Fit(t.Context(), data, options)
			if err != nil {
				t.Fatalf("%s on %s: %v", name, device, err)
			}
			at := []float64{1.5, 4} // beyond the rows
			for _, constant := range result.Best.PerGroup {
				at = append(at, constant[0])
			}
			if got := result.Best.Tree.Eval(at); !(math.Abs(got/law(1.5, 4)-1) < 1e-3) || !strings.HasPrefix(result.Settings.Device, device) {
				t.Errorf("%s on %s: got %v from %v, want %v", name, result.Settings.Device, got, result.Best.Tree, law(1.5, 4))
			}
		}
	}
}
