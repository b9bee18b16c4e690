package batch

// PackTiles writes count tiles from first on to dst, and reports the sums over the target of each in order.
// It gives the spans to all, which calls a function for every number below its first argument, on any threads.
func PackTiles[T float32 | float64](
	dst []T, rows *Rows, t Tiling, first, count int, all func(int, func(int)), report func(TargetSums),
) {
	if count <= SpanTiles {
		for i := range count {
			report(PackTile(dst[i*t.TileLen():], rows, t, first+i))
		}
		return
	}
	sums, shared := make([]TargetSums, count), *rows
	all((count+SpanTiles-1)/SpanTiles, func(span int) {
		for i := span * SpanTiles; i < min((span+1)*SpanTiles, count); i++ {
			sums[i] = PackTile(dst[i*t.TileLen():], &shared, t, first+i)
		}
	})
	for _, tile := range sums {
		report(tile)
	}
}
