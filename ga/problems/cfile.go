package problems

import (
	"context"
	"errors"
	"io"
	"time"
)

// CFile is a problem written in C.
type CFile struct {
	Name, Text string
	Size       int
	Input      []byte
	InputName  string
	Timeout    time.Duration
	Stderr     io.Writer
}

// Compile makes the problem of a C file.
func Compile(ctx context.Context, file CFile) (*Instance, error) { return nil, errors.ErrUnsupported }

// Starter returns a C file to begin from.
func Starter() string { return "" }
