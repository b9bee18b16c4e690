//go:build cuda && linux

package gpukernels

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/bits"

	"github.com/gpreg/gpreg/gpukernels/internal/driver"
	"github.com/gpreg/gpreg/gpukernels/internal/layout"
	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/run"
)

const (
	// chunkBytes is a column of the rows that a warp takes at a time.
	chunkBytes = warpSize * layout.PacketBytes
	// leastAreaColumns leaves most models room for their tape in shared memory.
	leastAreaColumns = 24
	// staticShared covers the kernels' own variables in shared memory.
	staticShared = 512
	// typicalPasses is how often a fit goes over the rows, for estimating how long a launch will take.
	typicalPasses = 16
	// unwritten marks a result that the kernel has yet to write. It is neither an error nor a part.
	unwritten = -2
)

// models is a request to a kernel that gives each model a block. A block reads its
// model once and writes little, so both stay in pinned memory, and a request is
// one launch with no copies.
type models struct {
	kernel   string
	programs *batch.Programs
	// columns returns how many columns of products a model has.
	columns func(model int) int
	// parksColumns is set if a long sample's columns go to the workspace.
	parksColumns bool
	// hasResult reports whether the kernel has written over the mark in a model's result.
	hasResult func(model int) bool

	free      []byte // what is left of the lane's pinned memory
	list      []batch.Program
	code      []batch.Instr
	constants []float64
	offsets   []uint64 // of each model's workspace, in values
}

const stagingAlignment = 16

func bytesOf[T any](values []T) int {
	return batch.RoundUp(len(values)*sizeOf[T]()+1, stagingAlignment)
}

// carve returns room for as many values in the request's pinned memory.
func carve[T any](m *models, like []T) []T {
	room := view[T](m.free, len(like))
	m.free = m.free[bytesOf(like):]
	return room
}

// stage returns a copy of values in the request's pinned memory.
func stage[T any](m *models, values []T) []T {
	room := carve(m, values)
	copy(room, values)
	return room
}

// begin stages the programs, and leaves extraBytes for the caller.
func (m *models) begin(l *lane, extraBytes int) error {
	p := m.programs
	offsetBytes := batch.RoundUp(p.Len()*sizeOf[uint64](), stagingAlignment)
	bytes := offsetBytes + bytesOf(p.List) + bytesOf(p.Code) + bytesOf(p.Constants) + extraBytes
	if err := l.device.pinned.reserve(&l.request, bytes); err != nil {
		return err
	}
	m.offsets, m.free = view[uint64](l.request.memory, p.Len()), l.request.memory[offsetBytes:]
	m.list, m.code, m.constants = stage(m, p.List), stage(m, p.Code), stage(m, p.Constants)
	return nil
}

// tapeColumns bounds the values that a model's sweeps hold at once: a stack, and
// the results within one term.
func (m *models) tapeColumns(model int) int {
	code, _ := m.programs.At(model)
	longest, length := 0, 0
	for _, in := range code {
		if length++; in.Op == batch.Term {
			length = 0
		}
		longest = max(longest, length)
	}
	return m.programs.MaxSlot + longest
}

// withModels runs work on a lane, unless there is nothing to do or the sample cannot serve.
func (s *sample[T]) withModels(ctx context.Context, programs *batch.Programs, work func(*lane) error) error {
	if err := ctx.Err(); err != nil || programs.Len() == 0 {
		return err
	}
	if s.resident < s.tiling.Tiles() {
		return fmt.Errorf("fitting needs all %d rows of a sample on the %s at once, and it has room for %d; "+
			"free its memory or use --device cpu",
			s.tiling.Rows, s.card.Name, s.resident*s.tiling.Stride)
	}
	return s.withLane(work)
}

// modelKernel finds fit, scan or products.
func (d *device) modelKernel(name string, math run.Math) (*kernel, error) {
	return d.kernel(name+"_"+math.String(), name)
}

// loadModelKernels has the driver compile fit and scan side by side.
func (d *device) loadModelKernels(math run.Math) error {
	names := []string{"fit", "scan"}
	return run.NewPool(len(names)).Each(context.Background(), len(names), func(i int) error {
		return d.card.Do(func() error { _, err := d.modelKernel(names[i], math); return err })
	})
}

// modelRows are the rows that Fit and Scan compute, as in a batch.Library.
func (s *sample[T]) modelRows() int { return batch.RoundUp(s.tiling.Rows, warpSize) }

func (s *sample[T]) chunks() int { return divideUp(s.modelRows()*sizeOf[T](), chunkBytes) }

// modelWarps depends on the sample and the card alone, since it sets the order of sums.
func (s *sample[T]) modelWarps() int {
	if s.card.SharedPerBlock < 96<<10 {
		return min(s.chunks(), layout.MaxModelWarps/2)
	}
	return min(s.chunks(), layout.MaxModelWarps)
}

// sharedMemory returns the columns in each warp's area, and the bytes for a block.
func (s *sample[T]) sharedMemory(m *models) (areaColumns, bytes int, err error) {
	areaColumns = leastAreaColumns
	for i, program := range m.programs.List {
		columns := m.columns(i)
		areaColumns = max(areaColumns, batch.RoundUp(columns, 4))
		bytes = max(bytes, int(program.Len)*layout.StepBytes+int(program.ConstantCount)*sizeOf[T]()+
			layout.ModelTriangles*columns*(columns+1)/2*sizeOf[float64]())
	}
	bytes += s.modelWarps() * areaColumns * (chunkBytes + layout.PacketBytes)
	if bytes+staticShared > s.card.SharedPerBlock {
		err = tooLarge(s.card, bytes)
	}
	return areaColumns, bytes, err
}

// run launches the kernel on as many models at a time as the budget allows, and
// waits. arguments returns the kernel's own, for the models from first on.
func (s *sample[T]) run(ctx context.Context, l *lane, m *models, arguments func(first int) []uint64) error {
	k, err := s.modelKernel(m.kernel, s.math)
	areaColumns, shared, sharedErr := s.sharedMemory(m)
	if err = cmp.Or(err, sharedErr); err != nil {
		return err
	}
	warps := s.modelWarps()
	for first, end := 0, 0; first < len(m.list); first = end {
		bytes, work, tape := 0, int64(0), 0
		for ; end < len(m.list); end++ {
			need := 0
			if end == first || m.programs.List[end].Code != m.programs.List[end-1].Code {
				tape = m.tapeColumns(end)
			}
			if m.columns(end)+tape > areaColumns {
				need = warps * tape * chunkBytes
			}
			if m.parksColumns && s.chunks() > warps {
				need += s.chunks() * m.columns(end) * chunkBytes
			}
			work += typicalPasses * int64(m.programs.List[end].Len) * int64(s.tiling.Rows)
			if end > first && (bytes+need > s.budget.bufferBytes || work > s.budget.launchWork) {
				break
			}
			m.offsets[end], bytes = uint64(bytes/sizeOf[T]()), bytes+need
		}
		if err := cmp.Or(ctx.Err(), s.onCard.reserve(&l.scratch, bytes)); err != nil {
			return err
		}
		all := append([]uint64{
			address(m.list[first:]), address(m.code), address(m.constants), address(m.offsets[first:]),
			uint64(l.scratch.memory), uint64(s.data.memory), uint64(s.tiling.Variables), uint64(s.tiling.Stride),
			uint64(s.modelRows()), uint64(areaColumns),
		}, arguments(first)...)
		err := l.launch(func() error { return l.stream.Launch(k.Kernel, end-first, warps*warpSize, shared, all...) })
		if err == nil {
			err = l.poll(first, end, m.hasResult)
		}
		if err = cmp.Or(err, l.finish(0)); err != nil {
			return err
		}
	}
	return nil
}

func (s *sample[T]) Fit(ctx context.Context, fits *batch.Fits) error {
	if len(s.targets.Spans) > 1 {
		return s.fitBySpans(ctx, fits)
	}
	return s.withModels(ctx, &fits.Programs, func(l *lane) error {
		m := &models{kernel: "fit", programs: &fits.Programs, columns: func(i int) int { return int(fits.Tasks[i].Free) + 1 }}
		if err := m.begin(l, bytesOf(fits.Tasks)+bytesOf(fits.Errors)+bytesOf(fits.Normals)); err != nil {
			return err
		}
		tasks, errors, normals := stage(m, fits.Tasks), carve(m, fits.Errors), carve(m, fits.Normals)
		for i := range errors {
			errors[i] = unwritten
		}
		m.hasResult = func(i int) bool { return errors[i] != unwritten }
		err := s.run(ctx, l, m, func(first int) []uint64 {
			return []uint64{
				address(tasks[first:]), uint64(fits.Steps), uint64(fits.Tries),
				math.Float64bits(fits.Tolerance), math.Float64bits(fits.Floor), address(errors[first:]), address(normals),
			}
		})
		if err == nil {
			copy(fits.Constants, m.constants)
			copy(fits.Errors, errors)
			copy(fits.Normals, normals)
		}
		return err
	})
}

func (s *sample[T]) Scan(ctx context.Context, scans *batch.Scans, library *batch.Library) error {
	return s.withModels(ctx, &scans.Programs, func(l *lane) error {
		m := &models{kernel: "scan", programs: &scans.Programs, parksColumns: true}
		m.columns = func(i int) int { return scanColumns(&scans.Tasks[i]) }
		if err := m.begin(l, bytesOf(scans.Tasks)+bytesOf(scans.Results)); err != nil {
			return err
		}
		tasks, results := stage(m, scans.Tasks), carve(m, scans.Results)
		for i := range results {
			results[i].Part = unwritten
		}
		m.hasResult = func(i int) bool { return results[i].Part != unwritten }
		values, costs, err := l.uploadLibrary(library)
		if err != nil {
			return err
		}
		err = s.run(ctx, l, m, func(first int) []uint64 {
			return []uint64{
				address(tasks[first:]), uint64(values), uint64(costs),
				uint64(len(library.Costs) / batch.LibraryWidth), uint64(library.CoreGroups), address(results[first:]),
			}
		})
		if err == nil {
			copy(scans.Results, results)
		}
		return err
	})
}

// scanColumns counts the directions, the target and the sensitivity.
func scanColumns(task *batch.ScanTask) int {
	columns := bits.OnesCount32(task.Kept&(1<<task.Free-1)) + int(task.Logs) + 2
	if task.Join != batch.ReplaceSite {
		columns++
	}
	if task.Offset {
		columns++
	}
	return columns
}

func (l *lane) uploadLibrary(library *batch.Library) (values, costs driver.Pointer, err error) {
	count := len(library.Values) + len(library.Costs)
	if err := l.device.reserve(&l.in, count*sizeOf[float32]()); err != nil {
		return 0, 0, err
	}
	staged := view[float32](l.in.host.memory, count)
	copy(staged[copy(staged, library.Values):], library.Costs)
	values = l.in.card.memory
	costs = values + driver.Pointer(len(library.Values)*sizeOf[float32]())
	return values, costs, l.stream.Upload(values, l.in.host.memory[:count*sizeOf[float32]()])
}
