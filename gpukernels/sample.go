//go:build cuda && linux

package gpukernels

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gpreg/gpreg/gpukernels/internal/driver"
	"github.com/gpreg/gpreg/gpukernels/internal/layout"
	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/run"
)

type scalar interface{ float32 | float64 }

// budget bounds the memory and the time that one request may take.
type budget struct {
	residentBytes int   // of a sample; the rest is sent again for each request
	bufferBytes   int   // of each of a lane's buffers
	launchWork    int64 // instructions times rows, so that a run can stop promptly and no display's watchdog fires
}

func launchWork(card *driver.Card, math run.Math) int64 {
	return int64(4e8 * speed(card.Multiprocessors, card.DoubleRatio, math))
}

type evaluator[T scalar] struct {
	*device
	math   run.Math
	budget budget
}

// NewEvaluator opens a card and loads its main kernels, so that a driver's refusal is known before a search begins.
func NewEvaluator(card int, math run.Math) (Evaluator, error) {
	d, err := keptOrOpened(card)
	if err != nil {
		return nil, err
	}
	kernelErr := d.loadModelKernels(math)
	free, err := d.freeMemory()
	if err := cmp.Or(kernelErr, err); err != nil {
		return nil, cmp.Or(err, d.Close())
	}
	limits := budget{
		residentBytes: int(free / 2),
		bufferBytes:   int(min(free/1024, 64<<20)),
		launchWork:    launchWork(d.card, math),
	}
	if math == run.Double {
		return &evaluator[float64]{d, math, limits}, nil
	}
	return &evaluator[float32]{d, math, limits}, nil
}

// sample is rows on the card, as far as they fit.
type sample[T scalar] struct {
	*evaluator[T]
	rows    batch.Rows
	tiling  batch.Tiling
	targets batch.Targets
	module  string
	byBlock bool // it was made by LoadByBlock

	data     deviceBuffer // the resident tiles, then every tile's TargetSums
	resident int          // how many tiles: all, or whole spans
}

// rowsPerThread picks the module that wastes least on decoding and padding.
// Decoding an instruction costs about as much as running it on ten rows.
func rowsPerThread(rows int, math run.Math) int {
	const decodeCost = 10
	cost := func(n int) int { return batch.RoundUp(rows, n*warpSize) / n * (decodeCost + n) }
	return slices.MinFunc(layout.RowsPerThread(math), func(a, b int) int { return cost(a) - cost(b) })
}

func (e *evaluator[T]) Load(rows batch.Rows) (batch.Sample, error) {
	perThread := rowsPerThread(rows.Len(), e.math)
	return e.load(rows, perThread, perThread, false)
}

func (e *evaluator[T]) LoadByBlock(rows batch.Rows, warps int) (batch.Sample, error) {
	return e.load(rows, 1, warps, true)
}

// load pads the rows to a multiple of perLane for each of a warp's lanes.
func (e *evaluator[T]) load(rows batch.Rows, perThread, perLane int, byBlock bool) (batch.Sample, error) {
	s := &sample[T]{
		evaluator: e,
		rows:      rows,
		tiling:    batch.NewTiling(&rows, layout.TileRows, perLane*warpSize),
		module:    fmt.Sprintf("score_%s_%d", e.math, perThread),
		byBlock:   byBlock,
	}
	tiles := s.tiling.Tiles()
	if s.resident = tiles; tiles*s.tileBytes() > e.budget.residentBytes {
		s.resident = e.budget.residentBytes / s.tileBytes() / batch.SpanTiles * batch.SpanTiles
	}
	var err error
	if tiles > s.tilesPerCopy() {
		err = s.uploadBySpans()
	} else {
		err = e.withLane(s.upload)
	}
	if err != nil {
		s.Release()
		return nil, err
	}
	return s, nil
}

func (s *sample[T]) tileBytes() int { return s.tiling.TileLen() * sizeOf[T]() }

func (s *sample[T]) targetsAt(tile int) driver.Pointer {
	return s.data.memory + driver.Pointer(s.resident*s.tileBytes()+tile*sizeOf[batch.TargetSums]())
}

// tilesPerCopy returns how many tiles fit a lane's buffer. It divides a span.
func (s *sample[T]) tilesPerCopy() int {
	tiles := batch.SpanTiles
	for tiles > 1 && tiles*s.tileBytes() > s.budget.bufferBytes {
		tiles /= 2
	}
	return tiles
}

// upload takes one copy, since the sums follow the last resident tile.
func (s *sample[T]) upload(l *lane) error {
	tiles := s.tiling.Tiles()
	residentBytes, targetBytes := s.resident*s.tileBytes(), tiles*sizeOf[batch.TargetSums]()
	err := cmp.Or(
		s.onCard.reserve(&s.data, residentBytes+targetBytes), s.pinned.reserve(&l.rows.host, tiles*s.tileBytes()+targetBytes))
	if err != nil {
		return err
	}
	s.pack(l, 0, tiles, s.targets.Append)
	copy(l.rows.host.memory[residentBytes:], asBytes(s.targets.Tiles))
	return cmp.Or(l.stream.Upload(s.data.memory, l.rows.host.memory[:residentBytes+targetBytes]), l.stream.Wait())
}

// pack lays out tiles in the lane's pinned memory, and reports the sums of each.
func (s *sample[T]) pack(l *lane, first, count int, report func(batch.TargetSums)) []byte {
	values := view[T](l.rows.host.memory, count*s.tiling.TileLen())
	for i := range count {
		report(batch.PackTile(values[i*s.tiling.TileLen():], &s.rows, s.tiling, first+i))
	}
	return l.rows.host.memory[:count*s.tileBytes()]
}

// stretch is a run of tiles that is on the card.
type stretch struct {
	data         driver.Pointer
	first, tiles int
}

// eachStretch calls use for all the rows: first the resident ones, in runs of
// at most maxTiles, a whole number of spans, and then the others a copy at a time.
// use must wait for its kernels.
func (s *sample[T]) eachStretch(l *lane, maxTiles int, use func(stretch) error) error {
	for first := 0; first < s.tiling.Tiles(); {
		next := stretch{s.data.memory + driver.Pointer(first*s.tileBytes()), first, min(maxTiles, s.resident-first)}
		if first >= s.resident {
			next.tiles = min(s.tilesPerCopy(), s.tiling.Tiles()-first)
			if err := s.reserve(&l.rows, next.tiles*s.tileBytes()); err != nil {
				return err
			}
			packed := s.pack(l, first, next.tiles, func(batch.TargetSums) {})
			next.data = l.rows.card.memory
			if err := l.stream.Upload(next.data, packed); err != nil {
				return err
			}
		}
		if err := use(next); err != nil {
			return err
		}
		first += next.tiles
	}
	return nil
}

// Release ignores a failure: the card has then failed, and the next request says so.
func (s *sample[T]) Release() {
	_ = s.card.Do(func() error { return s.onCard.release(&s.data) })
}
