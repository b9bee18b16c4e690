package command

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/gpreg/gpreg/ga/internal/process"
)

const (
	logVersion = 1
	// lineStart begins every line, so that a torn one can be told from another kind of file.
	lineStart = `{"format_version":1,"evaluation":`
)

// entry is a line of the log. Fields may be added, never changed.
type entry struct {
	Version    int             `json:"format_version"`
	Evaluation int64           `json:"evaluation"` // from 1 in each run
	Seed       uint64          `json:"seed"`
	Problem    string          `json:"problem"`
	Values     json.RawMessage `json:"values"`
	Reply      json.RawMessage `json:"reply,omitempty"`
	Error      string          `json:"error,omitempty"`
	Stderr     string          `json:"stderr,omitempty"`
	Seconds    float64         `json:"seconds"`
}

// logFile is only ever added to. A nil one does nothing.
type logFile struct {
	file    *os.File
	problem string
	isTorn  bool // its last line has no end
}

func shortHash(hash string) string {
	digits := strings.TrimPrefix(hash, "sha256:")
	// The letter keeps a hash that happens to be all digits from being read as a number.
	return fmt.Sprintf("p%.12s", digits)
}

// openLog also returns the entries of the last run that had this problem and seed.
func openLog(path, problem string, seed uint64) (*logFile, []entry, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return nil, nil, fmt.Errorf("%w; choose another --log", err)
	}
	l := &logFile{file: file, problem: problem}
	if info, err := file.Stat(); err == nil && !info.Mode().IsRegular() {
		return l, nil, nil
	}
	entries, err := l.read(seed)
	if err != nil {
		file.Close()
		return nil, nil, fmt.Errorf("%s: %w; choose another --log", path, err)
	}
	return l, entries, nil
}

func (l *logFile) read(seed uint64) (entries []entry, err error) {
	lines := bufio.NewReader(l.file)
	for number := 1; ; number++ {
		line, err := lines.ReadBytes('\n')
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		var e entry
		text := trim(line)
		switch isWhole := json.Unmarshal(text, &e) == nil && e.Evaluation > 0; {
		case isWhole && e.Version > logVersion:
			return nil, fmt.Errorf("line %d is from a newer gpreg", number)
		case isWhole && e.Version == logVersion:
			if e.Problem == l.problem && e.Seed == seed {
				// A number that comes again begins a new run, or replaces failures that were tried again.
				entries = append(entries[:min(int64(len(entries)), e.Evaluation-1)], e)
			}
		case !bytes.HasPrefix(text, []byte(lineStart)) && !bytes.HasPrefix([]byte(lineStart), text):
			return nil, fmt.Errorf("line %d is not from a log of evaluations", number)
		}
		if err != nil {
			l.isTorn = len(line) > 0
			return entries, nil
		}
	}
}

// withoutLastStreak leaves out the failures that ended a run, since their cause may have been mended.
func withoutLastStreak(entries []entry) []entry {
	end := len(entries)
	for end > 0 && entries[end-1].Error != "" {
		end--
	}
	if end == 0 || process.IsHopeless(len(entries)-end, true) {
		return entries[:end]
	}
	return entries
}

func (l *logFile) add(e entry) error {
	if l == nil {
		return nil
	}
	var line bytes.Buffer
	if l.isTorn {
		line.WriteByte('\n')
	}
	e.Version, e.Problem = logVersion, l.problem
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(e); err != nil {
		return err
	}
	_, err := l.file.Write(line.Bytes())
	l.isTorn = err != nil
	return err
}

func (l *logFile) close() error {
	if l == nil {
		return nil
	}
	return l.file.Close()
}
