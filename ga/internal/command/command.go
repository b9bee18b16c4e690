// Package command evaluates points with a user's program, which reads and writes one JSON object a line.
package command

import (
	"context"
	"errors"
	"io"
	"time"
)

// Config says how to run a program.
type Config struct {
	Line      string
	Jobs      int
	Timeout   time.Duration
	Log, Hash string
	Stderr    io.Writer
	Fields    []string
	Encode    func(dst []byte, values []float64) []byte
}

// Client is a genetic.Ledger.
type Client struct{ config Config }

func New(config Config) *Client                                        { return &Client{config} }
func (c *Client) Open(seed uint64, budget int64, isResumed bool) error { return nil }
func (c *Client) Spent() int64                                         { return 0 }
func (c *Client) Evaluate(ctx context.Context, points [][]float64) (fields [][]float64, err error) {
	return make([][]float64, len(points)), errors.ErrUnsupported
}
func (c *Client) Recall(point []float64) []float64 { return nil }
func (c *Client) Close() error                     { return nil }
