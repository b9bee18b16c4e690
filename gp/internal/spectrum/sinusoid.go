package spectrum

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpreg/gpreg/internal/normal"
)

// design is some parts on some rows, about their means, and last a constant. A row that lies far out in some part is
// left out, as 0 in every column: its phase is the least certain, and would have the most leverage.
type design struct {
	columns [][]float64
	means   []float64
}

func (f *Finder) newDesign(parts []Part, rows []int) (d design) {
	kept := slices.Repeat([]float64{1}, len(rows))
	for k, part := range parts {
		d.columns = append(d.columns, f.gather(nil, part, rows))
		middle, span := bulk(d.columns[k])
		for i, x := range d.columns[k] {
			if len(rows) > bulkRows && span > 0 && math.Abs(x-middle) > farSpans*span {
				kept[i] = 0
			}
		}
	}
	for k, column := range d.columns {
		d.means = append(d.means, floats.Dot(column, kept)/floats.Sum(kept))
		floats.AddConst(-d.means[k], column)
		floats.Mul(column, kept)
	}
	d.columns = append(d.columns, kept)
	return d
}

func regressionOn(columns [][]float64) *normal.Regression {
	r := &normal.Regression{Columns: columns}
	r.Prepare(0, len(columns), ridge, 0)
	return r
}

// sinusoid is the fit of Lomb and Scargle to a track's window.
type sinusoid struct {
	share, phase      float64
	residuals, slopes []float64 // the slopes are the wave's derivatives by its angles
}

func (f *Finder) fitSinusoid(t track) sinusoid {
	sines, cosines := f.angles(t.Wave, t.rows), make([]float64, len(t.rows))
	// The ridge serves a wave at the Nyquist rate, which has no quadrature.
	var sc, zs, zc, zz float64
	ss, cc := ridge*float64(len(t.rows)), ridge*float64(len(t.rows))
	for i, angle := range sines {
		s, c := math.Sincos(angle)
		z := f.signal[t.rows[i]]
		sines[i], cosines[i] = s, c
		ss, sc, cc, zs, zc, zz = ss+s*s, sc+s*c, cc+c*c, zs+z*s, zc+z*c, zz+z*z
	}
	ofSin, ofCos := (zs*cc-zc*sc)/(ss*cc-sc*sc), (zc*ss-zs*sc)/(ss*cc-sc*sc)
	for i, row := range t.rows {
		sines[i], cosines[i] = f.signal[row]-ofSin*sines[i]-ofCos*cosines[i], ofSin*cosines[i]-ofCos*sines[i]
	}
	return sinusoid{(ofSin*zs + ofCos*zc) / zz, math.Atan2(ofCos, ofSin), sines, cosines}
}

// jacobian returns the derivatives of a sinusoid by the rates of a design's parts, and by its phase.
func (s sinusoid) jacobian(d design) *normal.Regression {
	columns := make([][]float64, len(d.columns))
	for k, column := range d.columns {
		columns[k] = floats.MulTo(make([]float64, len(column)), column, s.slopes)
	}
	return regressionOn(columns)
}
