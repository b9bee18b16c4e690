package guided

import (
	"math"

	"github.com/gpreg/gpreg/gp/internal/criterion"
	"github.com/gpreg/gpreg/gp/internal/spectrum"
	"github.com/gpreg/gpreg/internal/form"
)

// angleError is several times the relative error of an angle in float32, whose rate and variable are both rounded.
const angleError = 3e-7

// doubleToSingle is the ratio of the squared errors of rounding in float64 and in float32.
const doubleToSingle = 0x1p-58

// eachAngle visits the argument of each wave of a form, on the island's first few rows.
func (b *breeder) eachAngle(s form.Sum, visit func(angles []float32)) {
	for t := s.First; t != nil; t = t.Next {
		for f := t.First; f != nil; f = f.Next {
			if f.IsWave() {
				visit(b.preview(f.Arg))
			}
			b.eachAngle(f.Arg, visit)
		}
	}
}

// cycleNodes returns the price of a form's cycles as complexity, so that a fast wave competes with longer forms.
func (b *breeder) cycleNodes(s form.Sum) int {
	nats := 0.0
	b.eachAngle(s, func(angles []float32) { nats += criterion.WaveNats(spectrum.Cycles(angles)) })
	return int(nats / criterion.NodeNats)
}

// angleRounding returns the most loss that may be due to computing a form's angles in float32. It leaves out an angle
// whose rounding exceeds a radian, since no fit in float32 can have found that wave.
func (b *breeder) angleRounding(s form.Sum) (loss float64) {
	b.eachAngle(s, func(angles []float32) {
		squares := 0.0
		for _, angle := range angles {
			squares += math.Pow(angleError*float64(angle), 2) / float64(len(angles))
		}
		if squares < 1 {
			loss += squares
		}
	})
	return loss
}
