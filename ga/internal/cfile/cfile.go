// Package cfile compiles a user's C file, and runs its hooks in worker processes.
package cfile

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gpreg/gpreg/datasets"
	"github.com/gpreg/gpreg/ga/internal/process"
	"github.com/gpreg/gpreg/internal/genetic"
	"github.com/gpreg/gpreg/internal/vec"
)

var (
	//go:embed c/prelude.h
	prelude string
	//go:embed c/glue.h
	glue string
	//go:embed c/entries.h
	entries string
	//go:embed c/worker.c
	workerSource string

	// Starter is a working file that shows every hook.
	//
	//go:embed c/starter.c
	Starter string
)

// File has the fields of problems.CFile, which documents them.
type File struct {
	Name, Text string
	Size       int
	Input      []byte
	InputName  string
	Timeout    time.Duration
	Stderr     io.Writer
}

// Program is a file that has been compiled.
type Program struct {
	Shape
	Hash  string    // of the file, its own headers, its size and its input
	Cells []float64 // of the input by row, if it is a table

	file          File
	notes         process.Notes
	pace          pace
	rows, columns int
	notTable      error
	exact         *executable
	single        func() (*executable, error) // in float32
}

// Load reads a file's shape, and compiles it for float64.
func Load(ctx context.Context, file File) (*Program, error) {
	file.Name = cmp.Or(file.Name, "problem.c")
	file.Text = strings.TrimPrefix(file.Text, "\uFEFF")
	switch {
	case file.Size < 0 || file.Size > genetic.MostBits:
		return nil, fmt.Errorf("--size must be from 1 to %d", genetic.MostBits)
	case file.Timeout < 0:
		return nil, errors.New("--exec-timeout must be above 0")
	case strings.ContainsRune(file.Text, 0):
		return nil, fmt.Errorf("%s is not plain text; save it as UTF-8", file.Name)
	}
	p := &Program{Shape: Shape{Length: file.Size}, file: file, notes: process.Notes{To: file.Stderr}}
	if p.hasInput() {
		p.notTable = p.readTable(ctx)
	}
	probe, err := p.build(ctx, p.head(), append(p.defines("double"), "GPREG_PROBE"), "-O0")
	if err != nil {
		return nil, err
	}
	if err := p.probe(ctx, probe); err != nil {
		return nil, err
	}
	source := p.head() + part("glue.h", glue) + part("entries.h", entries)
	if p.exact, err = p.build(ctx, source, p.defines("double"), "-O3"); err != nil {
		return nil, err
	}
	p.single = sync.OnceValues(func() (*executable, error) {
		built, err := p.build(context.Background(), source, p.defines("float"), "-O3")
		if err != nil {
			err = fmt.Errorf("in float32, where real is float, so write real for double or use --math double: %w", err)
		}
		return built, err
	})
	hash := sha256.New()
	fmt.Fprintf(hash, "%q %q %d %d ", file.Text, p.exact.headers, p.Length, len(file.Input))
	hash.Write(file.Input)
	p.Hash = fmt.Sprintf("sha256:%x", hash.Sum(nil))
	return p, nil
}

func (p *Program) hasInput() bool { return p.file.Input != nil || p.file.InputName != "" }

// readTable keeps every column, so that they have the numbers that they have in the file.
func (p *Program) readTable(ctx context.Context) error {
	name := cmp.Or(p.file.InputName, "the input")
	reader, err := datasets.NewReader(name, bytes.NewReader(p.file.Input), datasets.Options{})
	if err != nil {
		return err
	}
	defer reader.Close()
	requests := make([]datasets.Request, len(reader.Columns()))
	for i := range requests {
		requests[i].Column = i
	}
	table, err := reader.Read(ctx, requests)
	if err != nil {
		return err
	}
	cells := make([]float64, table.Rows*len(table.Columns))
	for i, column := range table.Columns {
		if column.Fault != nil {
			return column.Fault
		}
		for row, value := range column.Values {
			cells[row*len(table.Columns)+i] = value
		}
	}
	p.Cells, p.rows, p.columns = cells, table.Rows, len(table.Columns)
	return nil
}

// part labels a text with a #line directive, so that a compiler's messages give its own name and lines.
func part(name, text string) string {
	quoted := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "?", `\?`).Replace(name)
	return fmt.Sprintf("#line 1 \"%s\"\n%s\n\n", quoted, text)
}

func (p *Program) head() string { return part("<gpreg>", prelude) + part(p.file.Name, p.file.Text) }

func (p *Program) defines(realType string) []string {
	inputSize := -1
	if p.hasInput() {
		inputSize = len(p.file.Input)
	}
	defines := []string{"GPREG_REAL=" + realType}
	for name, value := range map[string]int{
		"KIND": int(p.Kind), "SIZE": p.Length, "INTEGERS": p.Integers, "MAXIMIZE": flag(p.Maximize),
		"OBJECTIVES": p.Objectives, "CONSTRAINTS": p.Constraints, "ROWS": p.rows, "COLUMNS": p.columns, "INPUT_SIZE": inputSize,
		"HAS_INITIALIZE": flag(p.hasInitialize), "HAS_CROSSOVER": flag(p.hasCrossover),
		"HAS_MUTATE": flag(p.hasMutate), "HAS_PRINT": flag(p.hasPrint),
	} {
		defines = append(defines, fmt.Sprintf("GPREG_%s=%d", name, value))
	}
	for name, value := range map[string]uint32{"STEP": vec.HashStep, "FIRST": vec.HashFirst, "SECOND": vec.HashSecond} {
		defines = append(defines, fmt.Sprintf("GPREG_HASH_%s=%#xu", name, value))
	}
	slices.Sort(defines) // They are part of the cache's key.
	return defines
}

// card returns the file as a card compiles it, with its input.
func (p *Program) card(isDouble bool) genetic.Card {
	realType := map[bool]string{true: "double", false: "float"}[isDouble]
	return genetic.Card{
		Source: &genetic.Source{Name: p.file.Name, Text: p.head() + part("glue.h", glue), Defines: p.defines(realType)},
		Tables: [4][]byte{append(bytes.Clone(p.file.Input), 0), genetic.RealBytes(p.Cells, isDouble)},
	}
}

var (
	lacksGenome = regexp.MustCompile(`unknown type name \W*gene\b`)
	lacksInput  = regexp.MustCompile(`error: .*\b(ROWS|COLUMNS|DATA|INPUT|INPUT_SIZE)\b`)
)

const declareGenome = "begin it with REALS(size, low, high), BITS(size) or PERMUTATION(size)"

// refusal explains a compiler's messages.
func (p *Program) refusal(messages string) error {
	advice := "mend the first error below"
	switch usesInput := lacksInput.MatchString(messages); {
	case lacksGenome.MatchString(messages):
		advice = declareGenome
	case usesInput && !p.hasInput():
		advice = "if it reads data, name the file with --input"
	case usesInput && p.notTable != nil:
		// The reader's remedies are flags of fit, which a search of a C file does not take.
		cause, _, _ := strings.Cut(p.notTable.Error(), "; ")
		return fmt.Errorf("%s needs --input to be a table: %s; "+
			"save it as UTF-8 CSV with a number in every cell, and decimal points", p.file.Name, cause)
	}
	const mostLines = 30
	lines := strings.Split(process.Plain(messages), "\n")
	if len(lines) > mostLines {
		lines = append(lines[:mostLines], "...")
	}
	return fmt.Errorf("%s does not compile; %s\n%s", p.file.Name, advice, strings.Join(lines, "\n"))
}
