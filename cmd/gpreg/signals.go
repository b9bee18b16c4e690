package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// interruption is the cause of a context that a signal ended.
type interruption syscall.Signal

func (i interruption) Error() string { return syscall.Signal(i).String() }
func (i interruption) exitCode() int { return 128 + int(i) }

// interruptContext ends at the first SIGINT, SIGTERM or SIGHUP. A later SIGINT or SIGTERM ends the process.
func interruptContext() context.Context {
	ctx, cancel := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // Under nohup the run must go on.
		signal.Notify(signals, syscall.SIGHUP)
	}
	// Ctrl-C also ends a reader such as tee, and a note written to it must not cost the result.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	go func() {
		cancel(interruption((<-signals).(syscall.Signal)))
		first := time.Now()
		for next := range signals {
			// timeout(1) signals both the process and its group, which is one request. A terminal that
			// closes sends SIGHUP through both the shell and the system, with any delay between them.
			if time.Since(first) > 100*time.Millisecond && next != syscall.SIGHUP {
				os.Exit(interruption(next.(syscall.Signal)).exitCode())
			}
		}
	}()
	return ctx
}
