package main

import (
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/term"
)

// streams are a command's only way in and out. Results go to out, and all else to err.
type streams struct {
	in            io.Reader
	out, err      io.Writer
	outIsTerminal bool
	errWidth      int // 0 unless err is a terminal
}

func systemStreams() *streams {
	s := &streams{in: os.Stdin, out: os.Stdout, err: os.Stderr, outIsTerminal: term.IsTerminal(int(os.Stdout.Fd()))}
	if stderr := int(os.Stderr.Fd()); term.IsTerminal(stderr) {
		s.errWidth = 80
		if width, _, err := term.GetSize(stderr); err == nil && width > 0 {
			s.errWidth = width
		}
	}
	return s
}

// notef writes one line to standard error.
func (s *streams) notef(format string, arguments ...any) {
	fmt.Fprintln(s.err, printable(fmt.Sprintf(format, arguments...)))
}

// printable spells out whatever a terminal would obey instead of showing.
func printable(text string) string {
	var shown strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) {
			shown.WriteRune(r)
		} else {
			shown.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return shown.String()
}

func plural[N int | int64](count N, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return fmt.Sprint(count, " ", noun)
}
