package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/gpreg/gpreg/cmd/gpreg/internal/cluster"
	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/internal/shell"
)

// quotingError holds the lines of another program, such as a compiler.
type quotingError struct{ error }

func (e quotingError) Unwrap() error { return e.error }

// noteError writes an error, and points at any fault in a formula.
func (s *streams) noteError(err error) {
	if errors.As(err, new(quotingError)) || errors.As(err, new(cluster.Refusal)) {
		s.noteLines("gpreg: " + err.Error())
	} else {
		s.notef("gpreg: %v", err)
	}
	if fault, ok := errors.AsType[*formulas.Error](err); ok && strings.TrimSpace(fault.Text) != "" {
		excerpt, column := excerptAt(fault.Text, fault.Position-1)
		fmt.Fprintf(s.err, "  %s\n  %*s^\n", excerpt, column, "")
	}
}

func (s *streams) noteLines(text string) {
	for line := range strings.Lines(text) {
		s.notef("%s", strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", " "))
	}
}

// excerptAt returns the part of a text around one of its characters, on one line, and that character's column.
func excerptAt(text string, index int) (excerpt string, column int) {
	const before, after = 50, 20
	runes := []rune(strings.NewReplacer("\n", " ", "\r", " ", "\t", " ").Replace(text))
	index = min(max(index, 0), len(runes))
	head, tail := string(runes[:index]), string(runes[index:])
	if index > before {
		head = "..." + string(runes[index-before:index])
	}
	if end := max(index, before) + after; end < len(runes) {
		tail = string(runes[index:end]) + "..."
	}
	return shell.Printable(head + tail), uniseg.StringWidth(shell.Printable(head))
}

// workerNotes shows what is said of a user's failing code, above the progress line.
type workerNotes struct{ line *progressLine }

func (w workerNotes) Write(text []byte) (int, error) {
	w.line.drawing.Lock()
	defer w.line.drawing.Unlock()
	w.line.clear()
	w.line.streams.noteLines(string(text))
	return len(text), nil
}
