package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/gpreg/gpreg/internal/run"
)

// journalFlags say what a search keeps as it goes.
type journalFlags struct {
	checkpoint, resume, history string
	report                      string
	interval                    time.Duration
}

var journalGroup = flagGroup{"Long runs", "checkpoint resume checkpoint-every history config"}

func (f *journalFlags) register(cmd *cobra.Command) {
	pathFlag(cmd, &f.checkpoint, "checkpoint", "save the search to `FILE` as it goes, and continue from that file if it exists")
	pathFlag(cmd, &f.resume, "resume", "the same, but the `FILE` must exist")
	timeFlag(cmd, &f.interval, "checkpoint-every", "save after each `TIME` (default as often as costs 1% of the run)")
	pathFlag(cmd, &f.history, "history", "write the best, mean and worst of each generation to `FILE`, as CSV")
	reportFlag(cmd, &f.report)
	registerConfig(cmd)
}

func pathFlag(cmd *cobra.Command, path *string, name, usage string) {
	cmd.Flags().Func(name, usage, func(text string) error {
		if *path = text; text == "" || text == "-" {
			return errors.New("name a file")
		}
		return nil
	})
}

// keeper has the files that a search writes. One that fails does not end the search, whose result is worth more.
type keeper struct {
	streams *streams
	claimed map[string]*destination // by flag
	unlocks []func()
	line    *progressLine

	output, checkpoint *destination
	interval           time.Duration
	resumed            []byte
	isResumed          bool
	history            *historyFile

	report *destination
	page   func() ([]byte, error) // makes the report, once there is a result

	failures map[*destination]error // of each file's last save
}

// newKeeper finds every fault in the files before the search, and changes none of them.
func (f *searchFlags) newKeeper(streams *streams) (_ *keeper, err error) {
	path, flag := f.checkpoint, "--checkpoint"
	switch {
	case f.resume != "" && f.checkpoint != "" && f.resume != f.checkpoint:
		return nil, usagef("--resume saves to its own file; leave out --checkpoint, or first copy the file")
	case f.resume != "":
		path, flag = f.resume, "--resume"
	case f.checkpoint == "" && f.interval != 0:
		return nil, usagef("--checkpoint-every would have no effect; add --checkpoint FILE")
	}
	k, err := keeperOf(streams, f.output, f.report)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			k.close()
		}
	}()
	k.interval = f.interval
	if k.checkpoint, err = k.claim(flag, path); err != nil {
		return nil, err
	} else if k.checkpoint != nil && k.checkpoint.isStream || k.checkpoint == nil && f.resume != "" {
		return nil, usagef("a run cannot be resumed from %s, which is a pipe or a device; give %s a regular file", path, flag)
	}
	saved, err := k.readCheckpoint(f)
	if err != nil {
		return nil, err
	}
	history, err := k.claim("--history", f.history)
	if history != nil {
		k.history = &historyFile{destination: history, keptRows: saved.HistoryRows}
	}
	return k, err
}

// keeperOf returns a keeper of the files of -o and --report alone.
func keeperOf(streams *streams, output, report string) (k *keeper, err error) {
	k = &keeper{streams: streams, claimed: map[string]*destination{}, failures: map[*destination]error{}}
	if k.output, err = k.claim("-o", output); err != nil {
		return nil, err
	}
	k.report, err = k.claim("--report", report)
	return k, err
}

// readCheckpoint returns an empty one for a new run.
func (k *keeper) readCheckpoint(f *searchFlags) (*run.Checkpoint, error) {
	if k.checkpoint == nil {
		return &run.Checkpoint{}, nil
	}
	file, err := os.Open(k.checkpoint.path)
	if errors.Is(err, fs.ErrNotExist) && f.resume == "" {
		return &run.Checkpoint{}, nil
	} else if err != nil {
		return nil, fmt.Errorf("cannot resume from %s: %w; check the name, or start with --checkpoint", k.checkpoint.path, withoutPath(err))
	}
	defer file.Close()
	// A large file that was named by mistake is not read whole, and an empty one, as mktemp leaves, holds nothing to lose.
	reader := bufio.NewReader(file)
	if k.resumed, _ = reader.Peek(64); len(k.resumed) == 0 && f.resume == "" {
		k.resumed = nil
		return &run.Checkpoint{}, nil
	} else if run.IsCheckpoint(k.resumed) {
		if k.resumed, err = io.ReadAll(reader); err != nil {
			return nil, fmt.Errorf("cannot resume from %s: %w", k.checkpoint.path, withoutPath(err))
		}
	}
	saved, err := run.DecodeCheckpoint(k.resumed)
	if err == nil && f.isSeeded && f.seed != saved.Seed {
		err = fmt.Errorf("%w is of a search with --seed %d", run.ErrCheckpoint, saved.Seed)
	}
	if err != nil {
		return nil, k.explain(err)
	}
	f.seed = saved.Seed
	f.notef(k.streams, "Resuming from %s, which was saved after %s.", k.checkpoint.path, saved.Elapsed.Round(100*time.Millisecond))
	return saved, nil
}

// explain adds the file and the remedy to an error that is about the checkpoint.
func (k *keeper) explain(err error) error {
	if errors.Is(err, run.ErrCheckpoint) {
		return fmt.Errorf("%s: %w; it is unchanged, and to start afresh, delete it or name another file", k.checkpoint.path, err)
	}
	return err
}

// journal hands the checkpoint over. A failure is told above the progress line.
func (k *keeper) journal(line *progressLine) run.Journal {
	j := run.Journal{Resume: k.resumed, Interval: k.interval, Trace: k.report != nil}
	k.isResumed = k.resumed != nil
	if k.line, k.resumed = line, nil; k.checkpoint != nil {
		k.checkpoint.removeLeftovers()
		j.OnCheckpoint = func(data []byte) {
			// The checkpoint counts the history's rows, so they reach the disk first.
			if k.history != nil {
				k.note(k.history.destination, k.history.sync())
			}
			k.note(k.checkpoint, k.checkpoint.save(data))
		}
	}
	if k.history != nil {
		j.OnGeneration = func(g run.Generation) { k.note(k.history.destination, k.history.add(g)) }
	}
	return j
}

func (k *keeper) note(file *destination, err error) {
	if err != nil && k.failures[file] == nil {
		k.line.clear()
		k.streams.notef("Warning: %v", err)
	}
	k.failures[file] = err
}

// refresh saves the result so far to the file of -o. A stream gets only the final one.
func (k *keeper) refresh(document any) {
	if !k.output.isStream {
		k.note(k.output, k.output.saveJSON(document))
	}
}

// finish saves and prints the result. Of the failures that still stand, it returns the first and warns of the rest.
func (k *keeper) finish(document any, printResult func() error) error {
	var first error
	record := func(file *destination, err error) {
		if first == nil {
			first = err
		} else {
			k.note(file, err)
		}
	}
	if k.output != nil {
		record(k.output, k.output.saveJSON(document))
	}
	record(k.report, k.saveReport())
	if k.history != nil {
		record(k.history.destination, k.history.sync())
	}
	printErr := printResult()
	if k.streams.outIsTerminal && errors.Is(printErr, syscall.EIO) { // The terminal has closed, and so has no reader either.
		printErr = syscall.EPIPE
	}
	if errors.Is(printErr, syscall.EPIPE) {
		return cmp.Or(first, k.failures[k.checkpoint], printErr)
	}
	record(nil, printErr)
	return cmp.Or(first, k.failures[k.checkpoint])
}

func (k *keeper) close() {
	if k.history != nil && k.history.release != nil {
		k.history.release()
	}
	for _, unlock := range k.unlocks {
		unlock()
	}
}
