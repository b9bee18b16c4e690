//go:build cuda && linux

package gpukernels

import (
	"cmp"
	"context"

	"github.com/gpreg/gpreg/gpukernels/internal/driver"
	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/normal"
	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/rpn"
)

// fitBySpans is Fit for a long sample. A block for each model would leave the card all but idle, so the host takes the
// steps, and each pass over the rows is a launch that fills the card.
func (s *sample[T]) fitBySpans(ctx context.Context, fits *batch.Fits) error {
	return s.withLane(func(l *lane) (err error) {
		for i := 0; i < fits.Len() && err == nil; i++ {
			err = s.fitOne(ctx, l, fits, i)
		}
		return err
	})
}

// tilesPerBlock depends on the sample alone, since it sets the order of sums. It divides every stretch but the last.
func (s *sample[T]) tilesPerBlock() int {
	const mostBlocks = 1024 // enough to fill a card, and few for the host to add up
	tiles := 1
	for tiles < s.tilesPerCopy() && tiles*mostBlocks < s.tiling.Tiles() {
		tiles *= 2
	}
	return tiles
}

func (s *sample[T]) fitOne(ctx context.Context, l *lane, fits *batch.Fits, i int) error {
	free, blockTiles, warps := int(fits.Tasks[i].Free), s.tilesPerBlock(), s.modelWarps()
	m := &models{programs: fits.Slice(i, i+1), columns: func(int) int { return free + 1 }}
	k, err := s.modelKernel("products", s.math)
	areaColumns, shared, sharedErr := s.sharedMemory(m)
	blocks, size, spill := divideUp(s.tiling.Tiles(), blockTiles), (free+1)*(free+2)/2, 0
	if tape := m.tapeColumns(0); free+1+tape > areaColumns {
		spill = warps * tape * chunkBytes
	}
	err = cmp.Or(err, sharedErr, m.begin(l, blocks*size*sizeOf[float64]()), s.onCard.reserve(&l.scratch, blocks*spill))
	if err != nil {
		return err
	}
	triangles := view[float64](m.free, blocks*size)
	return rpn.FitByPasses[T](fits, i, func(constants *normal.Vector) ([]float64, error) {
		copy(m.constants, constants[:free])
		return triangles, s.eachStretch(l, s.resident, func(rows stretch) error {
			launch := func() error {
				return l.stream.Launch(k.Kernel, divideUp(rows.tiles, blockTiles), warps*warpSize, shared,
					address(m.list), address(m.code), address(m.constants), uint64(l.scratch.memory), uint64(spill/sizeOf[T]()),
					uint64(rows.data), uint64(s.tiling.Variables),
					uint64(min(s.modelRows()-rows.first*s.tiling.Stride, rows.tiles*s.tiling.Stride)),
					uint64(blockTiles*s.tiling.Stride), uint64(areaColumns), uint64(free),
					address(triangles[rows.first/blockTiles*size:]))
			}
			return cmp.Or(ctx.Err(), l.launch(launch), l.finish(0))
		})
	})
}

// uploadBySpans is upload for a long sample. Packing takes longer than copying, so several lanes do both at once.
func (s *sample[T]) uploadBySpans() error {
	const mostLanes = 8 // Together they pack about as fast as the bus can carry.
	tiles, step := s.tiling.Tiles(), s.tilesPerCopy()
	sums := make([]batch.TargetSums, tiles)
	err := s.card.Do(func() error {
		return s.onCard.reserve(&s.data, s.resident*s.tileBytes()+tiles*sizeOf[batch.TargetSums]())
	})
	if err != nil {
		return err
	}
	err = run.NewPool(min(run.Threads(0), mostLanes)).Each(context.Background(), divideUp(tiles, step), func(piece int) error {
		return s.withLane(func(l *lane) error {
			if err := s.pinned.reserve(&l.rows.host, step*s.tileBytes()); err != nil {
				return err
			}
			first := piece * step
			own := sums[first:first]
			packed := s.pack(l, first, min(step, tiles-first), func(tile batch.TargetSums) { own = append(own, tile) })
			if first >= s.resident {
				return nil
			}
			return cmp.Or(l.stream.Upload(s.data.memory+driver.Pointer(first*s.tileBytes()), packed), l.stream.Wait())
		})
	})
	for _, tile := range sums {
		s.targets.Append(tile)
	}
	return cmp.Or(err, s.withLane(func(l *lane) error { return l.write(s.targetsAt(0), asBytes(sums)) }))
}
