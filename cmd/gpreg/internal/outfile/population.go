package outfile

import (
	"bufio"
	"cmp"
	"fmt"
	"os"

	"github.com/gpreg/gpreg/cmd/gpreg/internal/outcome"
	"github.com/gpreg/gpreg/ga"
	"github.com/gpreg/gpreg/internal/spell"
)

const populationHeader = "seed,island,fitness,feasible,genome\n"

// Population streams individuals to a draft, which replaces the file once it is whole.
// It does not use atomicwriter, which has no way to give up a file if the search then fails.
type Population struct {
	*File
	draft *os.File // made for the first individual, so that a search that is killed leaves nothing
	out   *bufio.Writer
	row   []byte
	err   error
}

// Add writes an individual. It keeps any error for Commit, since returning it would lose the search's result.
func (p *Population) Add(member ga.Member) error {
	p.begin()
	if p.err == nil {
		fitness, isFeasible := spell.Number(member.Fitness), outcome.IsFeasible(member.Solution)
		p.row = fmt.Appendf(p.row[:0], "%d,%d,%s,%t,", member.Seed, member.Island, fitness, isFeasible)
		p.row = append(outcome.AppendGenome(p.row, member.Solution), '\n')
		_, p.err = p.out.Write(p.row)
	}
	return nil
}

func (p *Population) begin() {
	if p.draft != nil || p.err != nil {
		return
	}
	if p.isInPlace || p.isStream {
		p.draft, p.err = os.CreateTemp("", "gpreg-population-")
	} else {
		p.draft, p.err = createBeside(p.path, 0o600)
	}
	if p.err == nil {
		p.out = bufio.NewWriterSize(p.draft, 1<<16)
		_, p.err = p.out.WriteString(populationHeader)
	}
}

// Commit puts the draft in the file's place.
func (p *Population) Commit() error {
	defer p.Discard() // Printing comes next, and may block until the process is killed.
	p.begin()
	if p.err == nil {
		p.err = cmp.Or(p.out.Flush(), p.draft.Sync(), p.draft.Close())
	}
	if p.err != nil {
		return p.explain(p.err)
	}
	// Windows renames no open file, so the draft is opened again only if it has to be copied.
	rename := func() error { return cmp.Or(os.Chmod(p.draft.Name(), p.mode), os.Rename(p.draft.Name(), p.path)) }
	return p.replace(rename, func() ([]byte, error) { return os.ReadFile(p.draft.Name()) })
}

// Discard removes whatever is left of the draft.
func (p *Population) Discard() {
	if p.draft != nil {
		_ = p.draft.Close()
		_ = os.Remove(p.draft.Name())
	}
}
