package guided

import (
	"slices"

	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/internal/form"
)

// A task builds its new parts from a pool of variables, which in a wide table is only some of them.

// choosePool picks the variables for an island's new parts. In a wide table it
// favours those that the best forms use; any other can still come in through the library.
func (s *Search) choosePool(w *worker, t *task) {
	w.pool, w.motifs = w.pool[:0], nil
	if len(t.found.Members) > 0 && s.problem.Template == nil && w.takes(motifStep) {
		w.selector.begin(t.found, &fewRowsPolicy)
		w.chooseMotifs(1 + w.below(mostMotifs))
	}
	if len(w.view.columns.varying) <= fewVariables || len(s.bestVariables) == 0 || w.chance(wholePoolChance) {
		w.pool = append(w.pool, w.view.columns.varying...)
		return
	}
	w.pool = append(w.pool, s.bestVariables...)
	for range 1 + w.below(mostExtraVariables) {
		if index := pick(&w.random, w.view.columns.varying...); !slices.Contains(w.pool, index) {
			w.pool = append(w.pool, index)
		}
	}
}

// chooseWavePool sets the pool to the variables of the best form and some others, without those that have two values.
func (s *Search) chooseWavePool(w *worker) {
	w.pool, w.motifs = append(w.pool[:0], s.bestVariables...), nil
	for _, k := range problem.Draw(len(w.varying), 2*waveVariables, w.below) {
		w.pool = append(w.pool, w.varying[k])
	}
	w.pool = w.distinctMeasurements(w.pool, waveVariables)
}

// distinctMeasurements returns up to so many of some variables, without repeats. It leaves out those with only two
// values, unless there are no others.
func (b *breeder) distinctMeasurements(variables []int, most int) (kept []int) {
	box := b.problem.Box()
	for _, j := range variables {
		if !box[j].IsBinary && !slices.Contains(kept, j) && len(kept) < most {
			kept = append(kept, j)
		}
	}
	if kept == nil {
		return variables[:1]
	}
	return kept
}

// variablesOf adds the variables of a form to a list that has no repeats.
func variablesOf(dst []int, p form.Packed) []int {
	for _, node := range p {
		if node.IsVariable() && !slices.Contains(dst, int(node.Var)) {
			dst = append(dst, int(node.Var))
		}
	}
	return dst
}

// chooseSparsePool sets the pool to the variables of the best form, and some others.
func (s *Search) chooseSparsePool(w *worker) {
	varying, most := w.view.columns.varying, sparseVariables
	w.pool, w.motifs = append(w.pool[:0], s.bestVariables[:min(len(s.bestVariables), most)]...), nil
	if len(varying) > most && len(w.pool) > 0 && w.coin() {
		return // Most of a wide table's columns have no effect.
	}
	for _, k := range problem.Draw(len(varying), most, w.below) {
		if len(w.pool) < most && !slices.Contains(w.pool, varying[k]) {
			w.pool = append(w.pool, varying[k])
		}
	}
}
