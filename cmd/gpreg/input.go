package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"runtime/debug"
)

// input is a file named on the command line, or standard input for "-".
type input struct {
	io.Reader
	io.Closer
	name string // as messages call it
}

func (s *streams) open(ctx context.Context, path string) (*input, error) {
	if s.files == nil && !s.isSealed {
		return s.openOwn(ctx, path)
	}
	content, isKept := s.files[path]
	if !isKept && s.isSealed {
		return nil, fmt.Errorf("%s was not sent with the job", path)
	} else if !isKept {
		file, err := s.openOwn(ctx, path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		if content, err = io.ReadAll(file); err != nil {
			return nil, fmt.Errorf("%s: %w", file.name, withoutPath(err))
		}
		s.files[path] = content
	}
	reader := io.NopCloser(bytes.NewReader(content))
	return &input{reader, reader, inputName(path)}, nil
}

// inputName is what messages call the file at a path.
func inputName(path string) string {
	if path == "-" {
		return "standard input"
	}
	return path
}

func (s *streams) openOwn(ctx context.Context, path string) (*input, error) {
	if path == "-" {
		return pipeInput(ctx, inputName(path), func() (io.ReadCloser, error) { return io.NopCloser(s.in), nil }), nil
	}
	switch info, err := os.Stat(path); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%s: no such file; check the name and the directory", path)
	case err == nil && info.IsDir():
		return nil, fmt.Errorf("%s is a directory; name a file in it", path)
	case err == nil && !info.Mode().IsRegular():
		return pipeInput(ctx, path, func() (io.ReadCloser, error) { return os.Open(path) }), nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w; check the path and its permissions", path, withoutPath(err))
	}
	return &input{file, file, path}, nil
}

// pipeInput reads a pipe or a terminal, either of which can block for ever, so that ctx ends the wait.
func pipeInput(ctx context.Context, name string, open func() (io.ReadCloser, error)) *input {
	reader, writer := io.Pipe()
	context.AfterFunc(ctx, func() { writer.CloseWithError(ctx.Err()) })
	go func() {
		source, err := open()
		if err == nil {
			defer source.Close()
			_, err = io.Copy(writer, source)
		}
		writer.CloseWithError(withoutPath(err))
	}()
	return &input{bufio.NewReaderSize(reader, 1<<16), reader, name}
}

// collectSooner keeps the garbage of parsing from doubling the heap. Columns
// hold no pointers, so the extra collections cost little.
func collectSooner() (restore func()) {
	previous := debug.SetGCPercent(25)
	return func() { debug.SetGCPercent(previous) }
}

// stat describes the file that open would read, or gives nil.
func (s *streams) stat(path string) fs.FileInfo {
	var info fs.FileInfo
	if path != "-" {
		info, _ = os.Stat(path)
	} else if file, ok := s.in.(*os.File); ok {
		info, _ = file.Stat()
	}
	return info
}

// withoutPath strips the system call and the path, for a message that names the file itself.
func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
