// Package infile opens the files and pipes that a command reads, with errors that name them.
package infile

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// File is an open input.
type File struct {
	io.Reader
	io.Closer
	Name string // as messages call it
}

// Name is what messages call the file at a path.
func Name(path string) string {
	if path == "-" {
		return "standard input"
	}
	return path
}

// Open opens the file at a path, or stdin for "-".
func Open(ctx context.Context, stdin io.Reader, path string) (*File, error) {
	if path == "-" {
		return openPipe(ctx, Name(path), func() (io.ReadCloser, error) { return io.NopCloser(stdin), nil }), nil
	}
	switch info, err := os.Stat(path); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%s: no such file; check the name and the directory", path)
	case err == nil && info.IsDir():
		return nil, fmt.Errorf("%s is a directory; name a file in it", path)
	case err == nil && !info.Mode().IsRegular():
		return openPipe(ctx, path, func() (io.ReadCloser, error) { return os.Open(path) }), nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w; check the path and its permissions", path, WithoutPath(err))
	}
	return &File{file, file, path}, nil
}

// openPipe reads a pipe or a terminal in a goroutine. Either can block for ever, and ctx must be able to end the wait.
func openPipe(ctx context.Context, name string, open func() (io.ReadCloser, error)) *File {
	reader, writer := io.Pipe()
	context.AfterFunc(ctx, func() { writer.CloseWithError(ctx.Err()) })
	go func() {
		source, err := open()
		if err == nil {
			defer source.Close()
			_, err = io.Copy(writer, source)
		}
		writer.CloseWithError(WithoutPath(err))
	}()
	return &File{bufio.NewReaderSize(reader, 1<<16), reader, name}
}

// Opener opens a file: from the disk, or from a Bundle.
type Opener func(ctx context.Context, path string) (*File, error)

// ReadAll returns the whole content of a file.
func (open Opener) ReadAll(ctx context.Context, path string) ([]byte, error) {
	file, err := open(ctx, path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.Name, WithoutPath(err))
	}
	return content, nil
}

// Bundle holds the content of files by their paths, so that they can be sent to the workers of a cluster.
type Bundle map[string][]byte

// Open opens only the files in the bundle.
func (b Bundle) Open(_ context.Context, path string) (*File, error) {
	content, isKept := b[path]
	if !isKept {
		return nil, fmt.Errorf("%s was not sent with the job", path)
	}
	reader := io.NopCloser(bytes.NewReader(content))
	return &File{reader, reader, Name(path)}, nil
}

// Collecting returns an Opener that adds to the bundle each file that it opens.
func (b Bundle) Collecting(open Opener) Opener {
	return func(ctx context.Context, path string) (*File, error) {
		if _, isKept := b[path]; !isKept {
			content, err := open.ReadAll(ctx, path)
			if err != nil {
				return nil, err
			}
			b[path] = content
		}
		return b.Open(ctx, path)
	}
}

// WithoutPath strips the system call and the path from an error, for a message that names the file itself.
func WithoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
