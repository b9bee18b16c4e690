//go:build cuda && linux

package gpukernels

import (
	"cmp"
	"unsafe"

	"github.com/gpreg/gpreg/gpukernels/internal/driver"
	"github.com/gpreg/gpreg/gpukernels/internal/layout"
	"github.com/gpreg/gpreg/internal/genetic"
	"github.com/gpreg/gpreg/internal/run"
)

// breeder has a module to itself, since the job lies in the module's constant memory.
type breeder struct {
	*device
	job    layout.Job
	jobAt  driver.Pointer
	tables allocations

	evolve, rankParents, migrate, scoreGenomes *kernel
}

// NewBreeder opens a card.
func NewBreeder(card int, problem *genetic.Problem, plan *genetic.Plan) (Breeder, error) {
	if problem.Card.Refusal != nil {
		return nil, problem.Card.Refusal
	}
	d, err := openDevice(card)
	if err != nil {
		return nil, err
	}
	b := &breeder{device: d, job: newJob(problem, plan)}
	err = d.withLane(func(l *lane) error {
		if err := b.findKernels(problem.Card.Module); err != nil {
			return err
		}
		return b.uploadProblem(l, problem)
	})
	if err != nil {
		return nil, cmp.Or(err, b.Close())
	}
	return b, nil
}

func newJob(problem *genetic.Problem, plan *genetic.Plan) layout.Job {
	job := layout.Job{
		Plan: *plan, Slots: int32(plan.Slots()), Function: problem.Card.Function, Numbers: problem.Card.Numbers,
		Width: int32(teamWidth(problem, plan)), ChildScratchAt: genetic.Align(8 * int64(plan.Slots())),
	}
	if problem.Kind == genetic.Permutation {
		job.ChildScratchBytes = plan.GeneBytes
	}
	job.ScratchBytes = job.ChildScratchAt + int64(max(plan.Parents, plan.Offspring))*job.ChildScratchBytes
	return job
}

func (b *breeder) findKernels(moduleName string) error {
	module, err := b.module(moduleName)
	if err != nil {
		return err
	}
	for name, k := range map[string]**kernel{"evolve": &b.evolve, "rankParents": &b.rankParents, "migrate": &b.migrate, "scoreGenomes": &b.scoreGenomes} {
		if *k, err = b.kernel(moduleName, name); err != nil {
			return err
		}
	}
	b.jobAt, err = module.Variable("job")
	return err
}

func (b *breeder) uploadProblem(l *lane, problem *genetic.Problem) (err error) {
	bounds := bytesAs[float32]
	if problem.Math == run.Double {
		bounds = bytesAs[float64]
	}
	contents := map[*uint64][]byte{&b.job.Low: bounds(problem.Low), &b.job.High: bounds(problem.High)}
	for i, table := range problem.Card.Tables {
		contents[&b.job.Tables[i]] = table
	}
	for address, content := range contents {
		if *address, err = b.tables.add(l, int64(len(content))); err != nil {
			return err
		}
		if err := l.write(driver.Pointer(*address), content); err != nil {
			return err
		}
	}
	if b.job.Blank, err = b.tables.add(l, b.job.Plan.GeneBytes); err != nil {
		return err
	}
	return b.publish(l)
}

// publish gives the kernels the job as it now is.
func (b *breeder) publish(l *lane) error {
	return l.write(b.jobAt, memoryOf(unsafe.Slice(&b.job, 1)))
}

func (b *breeder) Room() (demeBytes, free int64, err error) {
	err = b.card.Do(func() (err error) { free, err = b.card.FreeMemory(); return err })
	return b.job.Plan.Bytes + b.job.ScratchBytes + int64(sizeOf[genetic.Record]()+sizeOf[layout.Report]()), free, err
}

func (b *breeder) Score(genomes []genetic.Genome, scores []genetic.Score) error {
	const threads = 128
	size, width := int(b.job.Plan.GeneBytes), max(int(b.job.Width)/2, 4)
	sent, returned := len(genomes)*size, len(genomes)*sizeOf[genetic.Score]()
	return b.withLane(func(l *lane) error {
		if err := cmp.Or(b.reserve(&l.in, sent), b.reserve(&l.out, returned)); err != nil {
			return err
		}
		for i, genome := range genomes {
			copy(l.in.host.memory[i*size:], genome[:size])
		}
		err := cmp.Or(
			l.stream.Upload(l.in.card.memory, l.in.host.memory[:sent]),
			l.stream.Launch(b.scoreGenomes.Kernel, divideUp(len(genomes)*width, threads), threads, 0,
				uint64(l.in.card.memory), uint64(l.out.card.memory), uint64(len(genomes)), uint64(width)),
			l.finish(returned),
		)
		copy(scores, view[genetic.Score](l.out.host.memory, len(genomes)))
		return err
	})
}

func (b *breeder) Close() error {
	return cmp.Or(b.card.Do(b.tables.free), b.device.Close())
}

func bytesAs[T scalar](values []float64) []byte {
	converted := make([]T, len(values))
	for i, value := range values {
		converted[i] = T(value)
	}
	return memoryOf(converted)
}
