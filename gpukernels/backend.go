//go:build cuda && linux

package gpukernels

import (
	"cmp"
	"context"

	"github.com/gpreg/gpreg/gpukernels/internal/driver"
	"github.com/gpreg/gpreg/gpukernels/internal/layout"
	"github.com/gpreg/gpreg/internal/genetic"
)

// backend is a genetic.Backend whose demes stay in the card's memory. Only their records are copied at each step.
type backend struct {
	*breeder
	shape
	demes  int
	memory allocations
}

func (b *breeder) NewBackend(runs, islands int) (genetic.Backend, error) {
	demes := runs * islands
	b.job.Plan.Islands = int32(islands)
	h := &backend{breeder: b, demes: demes}
	err := b.withLane(func(l *lane) (err error) {
		if h.shape, err = b.shapeOf(demes); err != nil {
			return err
		}
		job := &b.job
		job.DemeBlocks, job.Reducers, job.IsShared = int32(h.demeBlocks), int32(h.reducers), h.isShared
		job.StagingStride = int32(h.stagingStride)
		for address, bytes := range map[*uint64]int64{
			&job.Demes: job.Plan.Bytes, &job.Scratch: job.ScratchBytes,
			&job.Records: int64(sizeOf[genetic.Record]()), &job.Reports: int64(h.demeBlocks * sizeOf[layout.Report]()),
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
func (h *backend) Advance(ctx context.Context, records []genetic.Record, generation int64) error {
	return h.job.Plan.InStages(ctx, h, records, generation, func(end int64) error {
		return h.withRecords(records, func(l *lane) error { return h.launchDemes(l, h.evolve, h.sharedBytes, uint64(end)) })
	})
}

func (h *backend) Migrate(records []genetic.Record) error {
	const threads = 64
	return h.withRecords(records, func(l *lane) error {
		return cmp.Or(h.launchDemes(l, h.rankParents, 0, 0), l.stream.Launch(h.migrate, h.demes, threads, 0))
	})
}

func (h *backend) launchDemes(l *lane, k *driver.Kernel, sharedBytes int, argument uint64) error {
	if h.demeBlocks == 1 {
		return l.stream.Launch(k, h.demes, h.threads, sharedBytes, argument)
	}
	return l.stream.LaunchTogether(k, h.demes*h.demeBlocks, h.threads, sharedBytes, argument)
}

// withRecords copies the records to the card, runs the kernels that launch queues, and copies them back.
func (h *backend) withRecords(records []genetic.Record, launch func(*lane) error) error {
	own, onCard := genetic.Bytes(records), driver.Pointer(h.job.Records)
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

func (h *backend) address(deme int) driver.Pointer {
	return driver.Pointer(h.job.Demes + uint64(deme)*uint64(h.job.Plan.Bytes))
}

func (h *backend) Read(deme int, from, to int64) ([]byte, error) {
	memory := genetic.Allocate(to - from)
	return memory, h.withLane(func(l *lane) error { return l.read(memory, h.address(deme)+driver.Pointer(from)) })
}

func (h *backend) Write(deme int, from int64, memory []byte) error {
	return h.withLane(func(l *lane) error {
		return l.write(h.address(deme)+driver.Pointer(from), memory[:min(int64(len(memory)), h.job.Plan.Bytes-from)])
	})
}

func (h *backend) Close() error { return unlessFault(h.card.Do(h.memory.free)) }
