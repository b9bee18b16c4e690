package process

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"unicode"

	"github.com/gpreg/gpreg/internal/genetic"
)

const (
	tailBytes = 4096
	mostNotes = 3
)

// tail keeps the end of a standard error.
type tail struct {
	copy  io.Writer
	bytes []byte
}

func (t *tail) Write(text []byte) (int, error) {
	if t.copy != nil {
		_, _ = t.copy.Write(text) // a closed terminal must not stop the worker
	}
	t.bytes = append(t.bytes, text...)
	t.bytes = t.bytes[max(0, len(t.bytes)-tailBytes):]
	return len(text), nil
}

// Stderr returns the end of a worker's standard error, after Kill or Stop, with nothing that a terminal would obey.
func (p *Process) Stderr() string {
	text := string(p.tail.bytes)
	if _, whole, ok := strings.Cut(text, "\n"); ok && whole != "" && len(text) == tailBytes {
		text = whole
	}
	return Plain(text)
}

// Plain returns a worker's text without control characters or a last newline.
func Plain(text string) string {
	return strings.TrimRight(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text), "\n")
}

// Failure is why a worker gave no answer. As an error it matches genetic.ErrFailing.
type Failure struct{ Cause, Remedy, Stderr string }

func (f *Failure) Error() string {
	text := fmt.Sprintf("%v: %s; %s", genetic.ErrFailing, f.Cause, f.Remedy)
	if f.Stderr != "" {
		text += "\nIts standard error ended with:\n" + f.Stderr
	}
	return text
}

func (f *Failure) Unwrap() error { return genetic.ErrFailing }

// Notes is a stream that workers share. With no writer it is silent.
type Notes struct {
	To io.Writer

	mutex sync.Mutex
	count int
}

func (n *Notes) Write(text []byte) (int, error) {
	if n.To == nil {
		return len(text), nil
	}
	n.mutex.Lock()
	defer n.mutex.Unlock()
	return n.To.Write(text)
}

// Failed tells of the first few failures, and of what came of them.
func (n *Notes) Failed(outcome string, f *Failure) {
	n.mutex.Lock()
	n.count++
	count := n.count
	n.mutex.Unlock()
	note := outcome + ": " + f.Cause
	if f.Stderr != "" {
		note += fmt.Sprintf(" (%.200s)", strings.TrimSpace(f.Stderr[strings.LastIndexByte(f.Stderr, '\n')+1:]))
	}
	switch {
	case count < mostNotes:
		fmt.Fprintf(n, "Note: %s.\n", note)
	case count == mostNotes:
		fmt.Fprintf(n, "Note: %s. Later failures are not shown.\n", note)
	}
}

// IsHopeless reports whether so many points have failed in a row that a search should end.
func IsHopeless(streak int, hasSucceeded bool) bool {
	return streak >= 25 || streak >= 8 && !hasSucceeded
}
