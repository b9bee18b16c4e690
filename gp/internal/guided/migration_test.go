package guided

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/gp/internal/backend"
	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/internal/category"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/internal/need"
	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/tree"
)

// islandsOf returns a search that has run and a new one, on a noisy table.
func islandsOf(t *testing.T, template string) (sender, receiver *Search) {
	rng, x, z, y := rand.New(rand.NewPCG(1, 1)), make([]float64, 40), make([]float64, 40), make([]float64, 40)
	for i := range y {
		x[i], z[i] = 1+rng.Float64(), 3*rng.Float64()
		y[i] = x[i]*math.Sin(z[i]) + max(x[i], z[i]) + 0.1*rng.NormFloat64()
	}
	p := problem.AsGiven(category.Table{Columns: [][]float64{x, z}}, y, tree.AllOps(), 30)
	if template != "" {
		p.Template, _ = formulas.Vocabulary{Variables: []string{"x", "z"}}.ParseTemplate(template)
	}
	p.Settle()
	b, _ := backend.Open(run.Device{Kind: run.CPU}, run.Fast, 1, false)
	sender, _ = New(p, b, Settings{Seed: 1, Islands: 4})
	receiver, _ = New(p, b, Settings{Seed: 2, Islands: 4})
	for range 3 {
		if err := sender.Step(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
	return sender, receiver
}

func emigrantsOf(t *testing.T, s *Search) []emigrant {
	parcel, err := s.Emigrants(1<<20, false)
	all, malformed := run.Unpack([][]byte{parcel}, func(emigrant) bool { return true })
	if err != nil || malformed > 0 || len(all) < 10 {
		t.Fatalf("got %d emigrants, %v", len(all), err)
	}
	return all
}

func TestArrivalsKeepTheirTrueLossesWhateverTheyClaim(t *testing.T) {
	for _, template := range []string{"", "x*f(z) + g(x, z) + c()"} {
		sender, receiver := islandsOf(t, template)
		lies := emigrantsOf(t, sender)
		for i := range lies {
			lies[i].Loss = 1e-30
		}
		parcel, _ := run.Pack(lies, 1<<20)
		malformed, err := receiver.Accept(t.Context(), [][]byte{parcel, parcel[:len(parcel)/2], []byte("?")})
		// The sender's best may be refused after its fresh fit, which rounding decides. The next best is close.
		if ratio := receiver.archive.bestLoss() / sender.archive.bestLoss(); err != nil || malformed != 2 || ratio < 0.5 || ratio > 1.1 || receiver.IsExact() {
			t.Errorf("%q: got %v, %d malformed, and %g times the sender's loss", template, err, malformed, ratio)
		}
	}
}

func TestDamagedFormsAreRefusedOrHarmless(t *testing.T) {
	need.Time(t)
	rng := rand.New(rand.NewPCG(2, 2))
	for _, template := range []string{"", "x*f(z) + g(x, z) + c()"} {
		sender, receiver := islandsOf(t, template)
		all, refused := emigrantsOf(t, sender), 0
		const tries = 2000
		for range tries {
			e := all[rng.IntN(len(all))]
			e.Form, e.Loss = slices.Clone(e.Form), 0
			switch node := &e.Form[rng.IntN(len(e.Form))]; rng.IntN(7) {
			case 0:
				node.Op = tree.Op(rng.IntN(70))
			case 1:
				node.Var = uint16(rng.IntN(6))
			case 2:
				node.Children = uint16(rng.IntN(4))
			case 3:
				node.Number = []float64{0, -1, 0.5, 1e308, -1e-320, 1e9, math.NaN()}[rng.IntN(7)]
			case 4:
				node.Free, node.Hash = !node.Free, 0
			case 5:
				e.Form = e.Form[rng.IntN(len(e.Form)):]
			case 6:
				e.Form = append(e.Form, all[rng.IntN(len(all))].Form...)
			}
			parcel, _ := run.Pack([]emigrant{e}, 1<<20)
			malformed, err := receiver.Accept(t.Context(), [][]byte{parcel})
			if refused += malformed; err != nil {
				t.Fatal(err)
			}
		}
		if refused < tries/5 || refused > tries*4/5 || receiver.archive.bestLoss() < sender.archive.bestLoss()/5 {
			t.Errorf("%q: refused %d of %d, and has a loss of %g", template, refused, tries, receiver.archive.bestLoss())
		}
	}
}

func TestMaximumOfThreeMayMigrate(t *testing.T) {
	var arena form.Arena
	x, z := arena.TermOf(arena.Variable(0)), arena.TermOf(arena.Variable(1))
	greatest := form.SumOf(arena.TermOf(arena.Call(tree.Max, form.SumOf(x, z, arena.Free(2)))))
	if !(form.Macros{}).IsValid(form.Pack(nil, greatest), 2) {
		t.Error("it was refused")
	}
}
