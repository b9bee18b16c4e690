package outfile

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/gpreg/gpreg/cmd/gpreg/internal/infile"
	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/internal/spell"
)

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
