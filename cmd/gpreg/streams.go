package main

import (
	"cmp"
	"fmt"
	"io"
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
	config             string // the file of --config, which no output may replace
	outWidth, errWidth int    // 0 unless that is a terminal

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

// writingTo names the stream, if any, that is redirected to a file.
func (s *streams) writingTo(path string) string {
	target, _ := os.Stat(path)
	for i, stream := range []io.Writer{s.out, s.err} {
		if file, ok := stream.(*os.File); ok {
			if info, err := file.Stat(); err == nil && os.SameFile(info, target) {
				return []string{"standard output", "standard error"}[i]
			}
		}
	}
	return ""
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
