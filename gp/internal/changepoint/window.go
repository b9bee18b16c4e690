package changepoint

import (
	"math"
	"slices"

	"github.com/gpreg/gpreg/gp/internal/loss"
	"github.com/gpreg/gpreg/internal/batch"
)

// mostRows bounds the memory and the sorting of a profile.
const mostRows = 1 << 16

// window returns about mostRows rows of a long table, from either side of the present place and as near as can be.
func window(model Model, rows batch.Rows, number float64) batch.Rows {
	stride := rows.Len()/mostRows + 1
	var spaced []int
	for row := 0; row < rows.Len(); row += stride {
		spaced = append(spaced, row)
	}
	sorted := crossings(model, loss.GatherRows(rows, spaced), number)
	slices.Sort(sorted)
	at, _ := slices.BinarySearch(sorted, number)
	beyond, _ := slices.BinarySearch(sorted, math.Nextafter(number, math.Inf(1)))
	reach := len(sorted)/stride/4 + 1
	low, high := sorted[max(at-reach, 0)], sorted[min(beyond+reach, len(sorted)-1)]

	// Rows that share a setting may be very many, so each side has a limit of its own.
	var below, on, above []int
	for first := 0; first < rows.Len(); first += mostRows {
		tile := batch.Rows{Variables: slices.Clone(rows.Variables), Target: rows.Target[first:min(first+mostRows, rows.Len())]}
		for j, column := range tile.Variables {
			tile.Variables[j] = column[min(first, len(column)):]
		}
		for i, crossing := range crossings(model, tile, number) {
			side := &on
			if crossing < number {
				side = &below
			} else if crossing > number {
				side = &above
			}
			if low <= crossing && crossing <= high && len(*side) < mostRows/2 {
				*side = append(*side, first+i)
			}
		}
	}
	return loss.GatherRows(rows, slices.Concat(below, on, above))
}
