package batch

import "math"

// Rows is a table by column, as a search sees it.
type Rows struct {
	Variables [][]float64 // a device leaves out those that are nil; see Slots
	Target    []float64
	Weights   []float64 // of the squared errors; nil for equal weights

	// Scales, if set, has an entry for each variable and one for the target. It
	// spares a search a rescaled copy of a long table.
	Scales []Scale
}

// Scale brings a column into the range where float32 serves it well.
type Scale struct{ Shift, Factor float64 }

// Identity leaves a column as it is.
var Identity = Scale{Factor: 1}

// Apply returns x as the search sees it.
func (s Scale) Apply(x float64) float64 { return (x - s.Shift) * s.Factor }

// Len returns the number of rows.
func (r *Rows) Len() int { return len(r.Target) }

// Slots returns the number by which a program names each variable, which is its place among those that
// are not nil. It returns nil if that is always its own index.
func (r *Rows) Slots() []uint16 {
	if r.held() == len(r.Variables) {
		return nil
	}
	slots, next := make([]uint16, len(r.Variables)), uint16(0)
	for j, column := range r.Variables {
		slots[j] = next
		if column != nil {
			next++
		}
	}
	return slots
}

func (r *Rows) held() (count int) {
	for _, column := range r.Variables {
		if column != nil {
			count++
		}
	}
	return count
}

// Tiling is the layout of rows on a device: tile after tile, and in each tile
// the variables, the target, the weights and their square roots, each Stride values long.
type Tiling struct {
	Rows, Variables int
	Stride          int // rows in a full tile
	Block           int // the last tile is padded to a multiple of this
}

// NewTiling cuts rows into tiles of at most tileRows, a multiple of block.
func NewTiling(rows *Rows, tileRows, block int) Tiling {
	return Tiling{rows.Len(), rows.held(), min(tileRows, RoundUp(rows.Len(), block)), block}
}

// RoundUp returns the least multiple of step that is not below n.
func RoundUp(n, step int) int { return (n + step - 1) / step * step }

// Tiles returns the number of tiles.
func (t Tiling) Tiles() int { return (t.Rows + t.Stride - 1) / t.Stride }

// TileLen returns the number of values in a tile.
func (t Tiling) TileLen() int { return (t.Variables + 3) * t.Stride }

// RowsIn returns the number of rows in a tile, without its padding.
func (t Tiling) RowsIn(tile int) int { return min(t.Stride, t.Rows-tile*t.Stride) }

// PackTile writes one tile to dst, and returns the sums over its target. Padding
// repeats the tile's last row at weight zero, so it adds neither error nor NaN.
func PackTile[T float32 | float64](dst []T, rows *Rows, t Tiling, tile int) TargetSums {
	first, count := tile*t.Stride, t.RowsIn(tile)
	rest := dst
	for j := range len(rows.Variables) + 1 {
		source, scale := rows.Target, Identity
		if j < len(rows.Variables) {
			source = rows.Variables[j]
		}
		if source == nil {
			continue
		} else if rows.Scales != nil {
			scale = rows.Scales[j]
		}
		column := rest[:t.Stride]
		rest = rest[t.Stride:]
		for i, x := range source[first:][:count] {
			column[i] = T(scale.Apply(x))
		}
		for i := count; i < len(column); i++ {
			column[i] = column[count-1]
		}
	}

	var sums TargetSums
	target, weights := dst[t.Variables*t.Stride:], dst[(t.Variables+1)*t.Stride:][:t.Stride]
	roots := dst[(t.Variables+2)*t.Stride:][:t.Stride]
	clear(weights)
	clear(roots)
	for i := range count {
		weights[i], roots[i] = 1, 1
		if rows.Weights != nil {
			weights[i], roots[i] = T(rows.Weights[first+i]), T(math.Sqrt(rows.Weights[first+i]))
		}
		w, y := float64(weights[i]), float64(target[i])
		sums.Add(TargetSums{w, w * y, w * y * y})
	}
	return sums
}
