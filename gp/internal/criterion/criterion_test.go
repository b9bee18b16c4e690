package criterion

import (
	"math"
	"testing"

	"github.com/gpreg/gpreg/internal/form"
)

var oneColumn = Criterion{Columns: 1, Groups: 1}

func formula(size, free int) Formula { return Formula{Measures: form.Measures{Size: size, Free: free}} }

func TestLengthOfALine(t *testing.T) {
	// 50*ln(0.01) for the residuals, ln(1 + 100/(2*pi*0.01)) for two numbers, and five nodes.
	line, want := formula(5, 2), -230.2585+7.3731+6.25
	if got := oneColumn.Length(line, Even(0.01, 100)); math.Abs(got-want) > 1e-3 {
		t.Errorf("got %g, want %g", got, want)
	}
	line.IsStandard = true
	if got := oneColumn.Length(line, Even(0.01, 100)); math.Abs(got-want+2.75) > 1e-3 {
		t.Errorf("as a standard curve, got %g, want %g", got, want-2.75)
	}
}

func TestWhichFormulaIsShorter(t *testing.T) {
	unsound := func(f Formula) Formula { f.IsUnsound = true; return f }
	tangled := func(f Formula) Formula { f.Tangle = 6; return f }
	for _, c := range []struct {
		name             string
		rows             int
		winner, loser    Formula
		itsShare, others float64
	}{
		{"a law keeps a faint term", 1000, formula(13, 2), formula(9, 1), 2.5e-5, 1.4e-4},
		{"a long approximation must explain more", 10_000, formula(35, 8), formula(75, 16), 2e-3, 1e-3},
		{"a long formula that is exact wins", 1000, formula(75, 3), formula(35, 8), 1e-22, 1e-6},
		{"an approximation with a pole must halve the error", 10_000, formula(21, 5), unsound(formula(21, 5)), 0.1, 0.06},
		{"a long tangle must gain much", 1000, formula(70, 18), tangled(formula(70, 18)), 0.104, 0.1},
		{"a tangle wins if the data asks for it", 1000, tangled(formula(70, 18)), formula(70, 18), 0.08, 0.1},
		{"a law may be tangled", 1000, tangled(formula(35, 3)), formula(35, 3), 1e-4, 1.001e-4},
		{"so may a short one under heavy noise", 1000, tangled(formula(20, 3)), formula(20, 3), 0.1, 0.1001},
		{"a law may have a pole", 1000, unsound(formula(7, 2)), formula(15, 3), 1e-4, 1e-4},
		{"a pole must gain something", 20, formula(7, 2), unsound(formula(7, 2)), 1.2e-4, 1e-4},
	} {
		if oneColumn.Length(c.winner, Even(c.itsShare, c.rows)) >= oneColumn.Length(c.loser, Even(c.others, c.rows)) {
			t.Errorf("it should hold that %s", c.name)
		}
	}
}

func TestGroupsPayForTheirOwnValues(t *testing.T) {
	if got := (Criterion{Columns: 1, Groups: 4}).Parameters(form.Measures{Free: 3, Shared: 1}); got != 9 {
		t.Errorf("got %d, want 9", got)
	}
}

func TestWeightsAreOdds(t *testing.T) {
	if got := Weights([]float64{-900, -900 + math.Log(3)}); math.Abs(got[0]-0.75) > 1e-9 || math.Abs(got[1]-0.25) > 1e-9 {
		t.Errorf("got %v", got)
	}
}

func TestARebateSparesWavesAndLongFormulas(t *testing.T) {
	rebated, e := Criterion{Columns: 1, Groups: 1, Rebate: 0.75}, Even(0.5, 1000)
	short, long := formula(30, 6), formula(LawSize+1, 6)
	want := oneColumn.Price(short, e)/4 + 8
	if short.WaveNats = 8; math.Abs(rebated.Price(short, e)-want) > 1e-9 {
		t.Errorf("got %g, want %g", rebated.Price(short, e), want)
	}
	if got, want := rebated.Price(long, e), oneColumn.Price(long, e); got != want {
		t.Errorf("a long formula costs %g, want %g", got, want)
	}
}
