package outfile

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/gpreg/gpreg/cmd/gpreg/internal/infile"
	"github.com/gpreg/gpreg/cmd/gpreg/internal/outcome"
	"github.com/gpreg/gpreg/ga"
	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/internal/spell"
)

// This file writes the two CSV files that get their rows as a search goes: the history and the final population.

const historyHeader = "generation,evaluations,seconds,best,mean,worst,seed\n"

// historyFile grows as a search runs, so that it can be watched. It is opened at the first
// generation, since a run that is refused must leave it alone.
type historyFile struct {
	*File
	keptRows int64 // the rows that the checkpoint counted; later rows will be made again

	file    *os.File // nil for a stream
	release func() error
	out     *bufio.Writer
	flushed time.Time
	err     error // the first failure, which ends the history, since it must have no holes
}

func (h *historyFile) open() (err error) {
	if h.isStream {
		var stream io.Writer
		stream, h.release, err = h.openStream()
		h.out = bufio.NewWriter(stream)
		h.out.WriteString(historyHeader)
		return err
	}
	if h.file, err = os.OpenFile(h.path, os.O_RDWR|os.O_CREATE, h.mode); err != nil {
		return err
	}
	h.release = h.file.Close
	kept, lines := int64(0), bufio.NewReader(h.file)
	for row := int64(0); row <= h.keptRows && h.keptRows > 0; row++ {
		line, err := lines.ReadSlice('\n')
		if err != nil || row == 0 && string(line) != historyHeader {
			break
		}
		kept += int64(len(line))
	}
	if err := h.file.Truncate(kept); err != nil {
		return err
	}
	h.out = bufio.NewWriter(h.file)
	if kept == 0 {
		h.out.WriteString(historyHeader)
	}
	_, err = h.file.Seek(kept, io.SeekStart)
	return err
}

// write runs an operation unless an earlier operation failed.
func (h *historyFile) write(operation func() error) error {
	if h.err == nil && h.out == nil {
		h.err = h.open()
	}
	if h.err == nil {
		h.err = operation()
	}
	if h.err != nil {
		return fmt.Errorf("cannot write to %s: %w; the history ends early", h.path, infile.WithoutPath(h.err))
	}
	return nil
}

func (h *historyFile) add(g run.Generation) error {
	return h.write(func() error {
		_, err := fmt.Fprintf(h.out, "%d,%d,%.3f,%s,%s,%s,%d\n", g.Generation, g.Evaluations, g.Elapsed.Seconds(),
			spell.Number(g.Best), spell.Number(g.Mean), spell.Number(g.Worst), g.Seed)
		if err != nil || time.Since(h.flushed) < time.Second {
			return err
		}
		h.flushed = time.Now()
		return h.out.Flush()
	})
}

func (h *historyFile) sync() error {
	return h.write(func() error {
		if err := h.out.Flush(); err != nil || h.isStream {
			return err
		}
		return h.file.Sync()
	})
}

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
