// Package tune fits the free numbers of forms, and fixes those that the data
// does not need to be free.
package tune

import (
	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/form"
)

// Fitter gathers forms into a request for Sample.Fit, and hands the results back
// to them. It serves one goroutine.
type Fitter struct {
	batch.Fits
	Compiler form.Compiler

	collected  form.Parameters
	parameters []form.Parameter // of every form
	starts     []int
}

// Reset empties the request.
func (f *Fitter) Reset() {
	f.Fits.Reset()
	f.parameters, f.starts = f.parameters[:0], f.starts[:0]
}

// Add appends s, whose fit may be abandoned if its error will not get below bar.
// It refuses a form that is empty or has too many free numbers.
func (f *Fitter) Add(s form.Sum, bar float64) bool {
	p := &f.collected
	p.Collect(s)
	if s.First == nil || len(p.List) > batch.MaxFree {
		return false
	}
	f.Compiler.AppendModel(&f.Programs, s, p)
	f.Fits.Add(batch.FitTask{Bar: float32(bar), ByRatio: p.ByRatio, Linear: uint16(p.Linear), Free: uint16(len(p.List))})
	f.starts = append(f.starts, len(f.parameters))
	f.parameters = append(f.parameters, p.List...)
	return true
}

// Restart appends another fit of the last form, which costs the host far less than Add. It returns the form's free
// numbers, and the values from which the new fit starts, for the caller to change.
func (f *Fitter) Restart() (parameters []form.Parameter, start []float64) {
	last := f.Len() - 1
	parameters, start = f.parametersOf(last), f.Repeat()
	for j, p := range parameters {
		start[j] = *p.Value()
	}
	f.Fits.Add(f.Tasks[last])
	f.starts = append(f.starts, f.starts[last])
	return parameters, start
}

// Best returns the one with the least error, among fit i and its restarts. The earliest wins a tie.
func (f *Fitter) Best(i int) int {
	for next := i + 1; next < f.Len() && f.List[next].Code == f.List[i].Code; next++ {
		if f.Errors[next] < f.Errors[i] {
			i = next
		}
	}
	return i
}

// Apply writes the fitted numbers into form i, and returns its squared error.
func (f *Fitter) Apply(i int) float64 {
	_, constants := f.At(i)
	for j, p := range f.parametersOf(i) {
		*p.Value() = constants[j]
	}
	return f.Errors[i]
}

func (f *Fitter) parametersOf(i int) []form.Parameter {
	return f.parameters[f.starts[i]:][:f.Tasks[i].Free]
}

// FreeOuter frees the coefficients that least squares finds at no cost.
func FreeOuter(s form.Sum) {
	for t := s.First; t != nil; t = t.Next {
		t.Free = true
	}
}
