package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/gpreg/gpreg/ga"
)

func populationFlag(cmd *cobra.Command, path *string) {
	cmd.Flags().Func("save-population", "save the final population to `FILE`, as CSV", func(text string) error {
		if *path = text; text == "" || text == "-" {
			return errors.New("name a file, such as population.csv")
		}
		return nil
	})
	must(cmd.MarkFlagFilename("save-population", "csv"))
}

const populationHeader = "seed,island,fitness,feasible,genome\n"

// populationFile streams members to a draft, which replaces the destination once
// it is whole. atomicwriter has no way to give up a file if the search then fails.
type populationFile struct {
	*destination
	draft *os.File // made for the first member, so that a search that is killed leaves nothing
	out   *bufio.Writer
	row   []byte
	err   error
}

// add keeps an error for commit, since returning it would lose the search's result.
func (p *populationFile) add(member ga.Member) error {
	if p.begin(); p.err == nil {
		p.row = fmt.Appendf(p.row[:0], "%d,%d,%s,%t,", member.Seed, member.Island, number(member.Fitness), isFeasible(member.Solution))
		p.row = append(appendGenome(p.row, member.Solution), '\n')
		_, p.err = p.out.Write(p.row)
	}
	return nil
}

func (p *populationFile) begin() {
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

func (p *populationFile) commit() error {
	defer p.discard() // Printing comes next, and may block until the process is killed.
	if p.begin(); p.err == nil {
		p.err = cmp.Or(p.out.Flush(), p.draft.Sync(), p.draft.Close())
	}
	if p.err != nil {
		return p.explain(p.err)
	}
	// Windows renames no open file, so the draft is opened again only if it has to be copied.
	return p.replace(func() error { return cmp.Or(os.Chmod(p.draft.Name(), p.mode), os.Rename(p.draft.Name(), p.path)) },
		func() ([]byte, error) { return os.ReadFile(p.draft.Name()) })
}

// discard removes whatever is left of the draft.
func (p *populationFile) discard() {
	if p.draft != nil {
		_ = p.draft.Close()
		_ = os.Remove(p.draft.Name())
	}
}
