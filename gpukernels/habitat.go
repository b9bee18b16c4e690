//go:build cuda && linux

package gpukernels

import (
	"cmp"
	"context"

	"github.com/gpreg/gpreg/gpukernels/internal/driver"
	"github.com/gpreg/gpreg/gpukernels/internal/layout"
	"github.com/gpreg/gpreg/internal/genetic"
)

// habitat is demes that live on the card. Only their records travel.
type habitat struct {
	*breeder
	shape
	demes  int
	memory allocations
}

func (b *breeder) Habitat(runs, islands int) (genetic.Habitat, error) {
	demes := runs * islands
	b.job.Plan.Islands = int32(islands)
	h := &habitat{breeder: b, demes: demes}
	err := b.withLane(func(l *lane) (err error) {
		if h.shape, err = b.shapeOf(demes); err != nil {
			return err
		}
		job := &b.job
		job.Crew, job.Clerks, job.IsShared = int32(h.crew), int32(h.clerks), h.isShared
		job.BenchStride = int32(h.benchStride)
		for address, bytes := range map[*uint64]int64{
			&job.Demes: job.Plan.Bytes, &job.Scratch: job.ScratchBytes,
			&job.Records: int64(sizeOf[genetic.Record]()), &job.Reports: int64(h.crew * sizeOf[layout.Report]()),
		} {
			if *address, err = h.memory.add(l, int64(demes)*bytes); err != nil {
				return err
			}
		}
		return b.publish(l)
	})
	if err != nil {
		return nil, cmp.Or(err, h.Close())
	}
	return h, nil
}

// Advance cannot stop a kernel when ctx ends, so callers ask for few generations at a time.
func (h *habitat) Advance(_ context.Context, records []genetic.Record, generation int64) error {
	return h.withRecords(records, func(l *lane) error { return h.launchCrews(l, h.evolve, h.sharedBytes, uint64(generation)) })
}

func (h *habitat) Migrate(records []genetic.Record) error {
	const threads = 64
	return h.withRecords(records, func(l *lane) error {
		return cmp.Or(h.launchCrews(l, h.rankParents, 0, 0), l.stream.Launch(h.migrate, h.demes, threads, 0))
	})
}

func (h *habitat) launchCrews(l *lane, k *driver.Kernel, sharedBytes int, argument uint64) error {
	if h.crew == 1 {
		return l.stream.Launch(k, h.demes, h.threads, sharedBytes, argument)
	}
	return l.stream.LaunchTogether(k, h.demes*h.crew, h.threads, sharedBytes, argument)
}

// withRecords lends the records to the kernels that launch queues.
func (h *habitat) withRecords(records []genetic.Record, launch func(*lane) error) error {
	own, onCard := memoryOf(records), driver.Pointer(h.job.Records)
	return h.withLane(func(l *lane) error {
		if err := h.pinned.reserve(&l.request, len(own)); err != nil {
			return err
		}
		pinned := l.request.memory[:copy(l.request.memory, own)]
		err := cmp.Or(l.stream.Upload(onCard, pinned), launch(l), l.stream.Download(pinned, onCard), l.stream.Wait())
		copy(own, pinned)
		return err
	})
}

func (h *habitat) address(deme int) driver.Pointer {
	return driver.Pointer(h.job.Demes + uint64(deme)*uint64(h.job.Plan.Bytes))
}

func (h *habitat) Read(deme int, from, to int64) ([]byte, error) {
	memory := genetic.Allocate(to - from)
	return memory, h.withLane(func(l *lane) error { return l.read(memory, h.address(deme)+driver.Pointer(from)) })
}

func (h *habitat) Write(deme int, from int64, memory []byte) error {
	return h.withLane(func(l *lane) error {
		return l.write(h.address(deme)+driver.Pointer(from), memory[:min(int64(len(memory)), h.job.Plan.Bytes-from)])
	})
}

func (h *habitat) Close() error { return unlessFault(h.card.Do(h.memory.free)) }
