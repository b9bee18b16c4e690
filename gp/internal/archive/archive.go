// Package archive is a Pareto archive of size and loss: it keeps the best formula of each size.
package archive

import (
	"cmp"
	"math"
	"slices"

	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/tree"
)

// Entry is a formula with its loss: its squared error as a share of the target's variance.
type Entry struct {
	Tree tree.Tree
	Size int
	Loss float64
}

// Archive is plain data, so a snapshot can hold it.
type Archive struct {
	BySize []Entry // an entry with no tree is vacant
}

// New returns an empty archive for sizes up to maxSize.
func New(maxSize int) Archive {
	a := Archive{make([]Entry, maxSize+1)}
	a.Reset()
	return a
}

// Reset empties the archive and keeps its memory.
func (a Archive) Reset() {
	for size := range a.BySize {
		a.BySize[size] = Entry{a.BySize[size].Tree[:0], size, math.Inf(1)}
	}
}

// Offer keeps a copy of t if it beats the best of its size. The earlier wins a tie.
func (a Archive) Offer(t tree.Tree, size int, loss float64) {
	if size < len(a.BySize) && loss < a.BySize[size].Loss {
		a.BySize[size] = Entry{append(a.BySize[size].Tree[:0], t...), size, loss}
	}
}

func (a Archive) Merge(other Archive) {
	for _, entry := range other.BySize {
		a.Offer(entry.Tree, entry.Size, entry.Loss)
	}
}

// Best returns the most accurate entry, the smallest among equals. Its loss is
// infinite if the archive is empty.
func (a Archive) Best() Entry {
	return slices.MinFunc(a.BySize, func(a, b Entry) int { return cmp.Compare(a.Loss, b.Loss) })
}

// Front returns the Pareto front, as copies of the entries that beat all smaller ones, smallest first.
func (a Archive) Front() []Entry {
	var front []Entry
	bar := math.Inf(1)
	for _, entry := range a.BySize {
		if entry.Loss < bar {
			entry.Tree, bar = slices.Clone(entry.Tree), entry.Loss
			front = append(front, entry)
		}
	}
	return front
}

// Finalist is a formula that an engine puts forward for the front, over the
// rescaled features and for the rescaled target.
type Finalist struct {
	Form form.Packed // nil if the operators do not allow it to be rearranged
	Tree tree.Tree   // to report as it is, if the form cannot be
	Loss float64
	// Rank is its place, from 1, among the finalists that have been fitted to many rows of a long table, or else 0.
	Rank int
}

// AppendVariables appends the index of each variable that the finalist uses, with repeats.
func (f Finalist) AppendVariables(indices []int) []int {
	for _, node := range f.Form {
		if node.IsVariable() {
			indices = append(indices, int(node.Var))
		}
	}
	return f.Tree.AppendVariables(indices, math.MaxInt)
}
