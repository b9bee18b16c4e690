package main

import (
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"os"

	"golang.org/x/term"

	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/internal/shell"
)

// streams are a command's only way in and out. Results go to out, and all else to err.
type streams struct {
	in                 io.Reader
	out, err           io.Writer
	outIsTerminal      bool
	invocation         invocation
	outWidth, errWidth int // 0 unless that is a terminal

	// files, unless nil, keeps a copy of each that is opened, for the workers of a cluster. Sealed streams open no other.
	files    map[string][]byte
	isSealed bool
}

func systemStreams() *streams {
	s := &streams{in: os.Stdin, out: os.Stdout, err: os.Stderr, outWidth: terminalWidth(os.Stdout), errWidth: terminalWidth(os.Stderr)}
	s.outIsTerminal = s.outWidth > 0
	return s
}

const usualWidth = 80

func terminalWidth(file *os.File) int {
	if !term.IsTerminal(int(file.Fd())) {
		return 0
	}
	if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 0 {
		return width
	}
	return usualWidth
}

// noteWidth is errWidth as it is now, since a window may be resized during a long run.
func (s *streams) noteWidth() int {
	if file, ok := s.err.(*os.File); ok && s.errWidth > 0 {
		return terminalWidth(file)
	}
	return s.errWidth
}

// writingTo returns the stream, if any, that goes to a file, and its name.
func (s *streams) writingTo(file fs.FileInfo) (io.Writer, string) {
	switch {
	case os.SameFile(file, statStream(s.out)):
		return s.out, "standard output"
	case os.SameFile(file, statStream(s.err)):
		return s.err, "standard error"
	}
	return nil, ""
}

// statStream gives nil for a stream that is no file of the system's.
func statStream(stream io.Writer) (info fs.FileInfo) {
	if file, ok := stream.(fs.File); ok {
		info, _ = file.Stat()
	}
	return info
}

// tableWidth is the room for a table whose text can be broken, even in a pipe.
func (s *streams) tableWidth() int { return max(cmp.Or(s.outWidth, usualWidth), usualWidth/2) }

// notef writes one line to standard error.
func (s *streams) notef(format string, arguments ...any) {
	fmt.Fprintln(s.err, shell.Printable(fmt.Sprintf(format, arguments...)))
}

func (s *streams) warn(warnings []model.Warning) {
	for _, warning := range warnings {
		s.notef("Warning: %s", warning.Message)
	}
}

func plural[N int | int64](count N, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return fmt.Sprint(count, " ", noun)
}
