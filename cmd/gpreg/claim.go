package main

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	pages "github.com/gpreg/gpreg/cmd/gpreg/internal/report"
)

// This file keeps every output from replacing an input, another output, or a file that gpreg did not write.

// outputKind is a kind of file that gpreg writes.
type outputKind struct {
	noun string
	// isOwn tells from its first bytes whether a file may be replaced. It is nil for a kind that is
	// read before it is written, since the reader checks it.
	isOwn func(head []byte) bool
	// isLocked says that the file is written all through a run, so that two runs would spoil it.
	isLocked bool
}

// outputKinds has a row for each flag that names an output.
var outputKinds = map[string]outputKind{
	"-o":                {noun: "a result", isOwn: isResult},
	"--report":          {noun: "a report", isOwn: pages.IsPage},
	"--save-population": {noun: "a population", isOwn: hasHeader(populationHeader)},
	"--history":         {noun: "a history", isOwn: hasHeader(historyHeader), isLocked: true},
	"--checkpoint":      {isLocked: true},
	"--resume":          {isLocked: true},
	"--log":             {isLocked: true},
}

// inputFlags may name a file that is read.
var inputFlags = strings.Fields("config test guess input problem model data laws token-file tls-ca tls-cert tls-key")

func hasHeader(header string) func([]byte) bool {
	return func(head []byte) bool {
		line, _, _ := bytes.Cut(head, []byte("\n"))
		return string(bytes.TrimSpace(line)) == strings.TrimSpace(header)
	}
}

// isResult also accepts an empty JSON object, which a script may make as a placeholder.
func isResult(head []byte) bool {
	return bytes.Contains(head, []byte(`"format_version"`)) && bytes.Contains(head, []byte(`"version"`)) ||
		string(bytes.TrimSpace(head)) == "{}"
}

// inputs describes the regular files that the command line and its configuration name to be read.
func (s *streams) inputs() (files []fs.FileInfo) {
	var paths []string
	if s.invocation.readsArguments {
		paths = slices.Clone(s.invocation.arguments)
	}
	for _, flag := range s.invocation.flags {
		switch {
		case flag.name == "model":
			_, path, _ := strings.Cut(flag.value, "=")
			paths = append(paths, path)
		case flag.name == "problem" && !isCFile(flag.value):
		case slices.Contains(inputFlags, flag.name):
			paths = append(paths, flag.value)
		}
	}
	for _, path := range paths {
		if info := s.stat(path); info != nil && info.Mode().IsRegular() {
			files = append(files, info)
		}
	}
	return files
}

func (s *streams) isInput(file fs.FileInfo) bool {
	return slices.ContainsFunc(s.inputs(), func(input fs.FileInfo) bool { return os.SameFile(file, input) })
}

// checkRedirection refuses to print into an input, as in gpreg predict model.json data.csv >> data.csv.
func (s *streams) checkRedirection() error {
	if out := statStream(s.out); s.isInput(out) {
		return usagef("standard output goes to a file that is also an input; send it to another file")
	}
	return nil
}

// claim checks a file that a flag names, and changes nothing in it. It returns nil if there is nothing to write.
func (k *keeper) claim(flag, path string) (*destination, error) {
	if path == "" || isSameFile(path, os.DevNull) {
		return nil, nil
	}
	existing, _ := os.Stat(path)
	if k.streams.isInput(existing) {
		return nil, usagef("%s is also an input and would be lost; save under another name", path)
	}
	if stream, name := k.streams.writingTo(existing); stream != nil && namesStream(path) {
		return &destination{path: path, isStream: true, stream: stream}, nil
	} else if stream != nil {
		return nil, usagef("%s and %s both go to %s; give each its own file", flag, name, path)
	}
	file, err := newDestination(path)
	if err != nil || file.isStream {
		return file, err
	}
	for otherFlag, other := range k.claimed {
		if file.sameAs(other) {
			return nil, usagef("%s and %s both name %s; give each its own file", otherFlag, flag, path)
		}
	}
	k.claimed[flag] = file
	kind := outputKinds[flag]
	if kind.isOwn != nil {
		if head := headOf(file.path); len(bytes.TrimSpace(head)) > 0 && !kind.isOwn(head) {
			return nil, fmt.Errorf("%s is not %s from gpreg, and is unchanged; delete it, or give %s another name", path, kind.noun, flag)
		}
	}
	if kind.isLocked {
		unlock, isFree := file.lock()
		if !isFree {
			return nil, fmt.Errorf("%s is in use by another run of gpreg; wait for that to end, or give %s another name", path, flag)
		}
		k.unlocks = append(k.unlocks, unlock)
	}
	return file, nil
}

// namesStream is also true of /dev/stdout and its like when the shell has sent that stream to a regular file.
func namesStream(path string) bool {
	return isStream(path) || slices.Contains([]string{"/dev", "/dev/fd", "/proc/self/fd"}, filepath.Dir(path))
}

// headOf is empty for a file that does not exist, or cannot be read.
func headOf(path string) []byte {
	const mostBytes = 1 << 20
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, mostBytes))
	return head
}
