package cfile

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"github.com/gpreg/gpreg/ga/internal/process"
	"github.com/gpreg/gpreg/internal/genetic"
)

// task is what a worker does to each item, by its letter in entries.h.
type task byte

const (
	scoring, assessing, printing     task = 's', 'a', 'p'
	initialising, crossing, mutating task = 'i', 'c', 'm'
)

const (
	mostBatchBytes = 4 << 20
	mostTextBytes  = 16 << 20
	endOfText      = "\x00end\x00"
	// lateness is how long worker.c may hold an answer back.
	lateness = 5 * time.Millisecond
)

// batch is items of one size. put fills in a request's zeroed bytes, and get is given an answer.
type batch struct {
	task            task
	count           int
	inSize, outSize int
	put, get        func(i int, item []byte)
}

// run has the workers answer a batch. An item on which a worker fails twice is passed over.
func (p *pool) run(ctx context.Context, b batch) error {
	// A careful attempt has each answer sent singly, so a failure can be pinned on one item. The first attempt is
	// careful too, so that even a hang in it is timed against the pace of the answers before.
	isCareful, strikes, suspect := b.count == 1 || !p.tally(b.task, 0, nil).hasSucceeded, 0, -1
	for next := 0; next < b.count; {
		answered, failure, err := p.attempt(ctx, b, next, isCareful)
		next += answered
		p.tally(b.task, answered, nil)
		if err != nil {
			return err
		} else if failure == nil {
			continue
		}
		if suspect >= 0 && suspect != next {
			strikes = 0
		}
		strikes++
		if isCareful {
			suspect = next
		}
		if !isCareful || strikes == 1 {
			isCareful = true
			continue
		}
		if r := p.tally(b.task, 0, failure); process.IsHopeless(r.streak, r.hasSucceeded) {
			return failure
		}
		outcome := map[task]string{scoring: "ranks last", assessing: "has no fitness", printing: "is not printed"}[b.task]
		p.notes.Failed("a genome failed twice, and "+cmp.Or(outcome, "is left as it was"), failure)
		next++
	}
	return nil
}

// attempt sends items from first on to one worker, and returns how many it answered.
func (p *pool) attempt(ctx context.Context, b batch, first int, isCareful bool) (int, *process.Failure, error) {
	if ctx.Err() != nil {
		return 0, nil, ctx.Err()
	}
	w, err := p.take()
	if err != nil {
		return 0, nil, err
	}
	var isLate atomic.Bool
	timeout, timed, timedAt := p.timeout(b.task), 0, time.Now()
	limit := time.AfterFunc(timeout+lateness, func() {
		isLate.Store(true)
		w.Kill()
	})
	spare := context.AfterFunc(ctx, w.Kill)
	answered, err := w.exchange(b, first, isCareful, func(soFar int) {
		p.pace.learn(b.task, soFar-timed, time.Since(timedAt))
		timeout, timed, timedAt = p.timeout(b.task), soFar, time.Now()
		limit.Reset(timeout + lateness)
	})
	limit.Stop()
	if spare() && err == nil && !isLate.Load() {
		p.release(w)
		return answered, nil, nil
	}
	w.Stop(ctx)
	if err == nil || ctx.Err() != nil {
		return answered, nil, ctx.Err()
	}
	failure := &process.Failure{
		Cause:  fmt.Sprintf("%s crashed in %s (%v)", p.file.Name, p.hookOf(b.task), w.Status()),
		Remedy: "look there for an index out of range, a division by 0, or a call of exit",
		Stderr: w.Stderr(),
	}
	if isLate.Load() {
		failure.Cause = fmt.Sprintf("%s did not return from %s in %v", p.file.Name, p.hookOf(b.task), timeout)
		failure.Remedy = "look there for an endless loop, or raise --exec-timeout"
	} else if errors.Is(err, errLong) {
		failure.Cause, failure.Remedy = p.file.Name+" "+err.Error(), "print less"
	}
	return answered, failure, nil
}

func (p *Program) timeout(t task) time.Duration { return cmp.Or(p.file.Timeout, p.pace.timeout(t)) }

func (s *Shape) hookOf(t task) string {
	names := map[task]string{printing: "print", initialising: "initialize", crossing: "crossover", mutating: "mutate"}
	if name, ok := names[t]; ok {
		return name
	}
	name := "fitness"
	if s.Objectives > 1 {
		name = "objectives"
	}
	if s.Constraints > 0 {
		name += " or constraints"
	}
	return name
}

// exchange calls alive whenever it has read all the answers that have come.
func (w *worker) exchange(b batch, first int, isCareful bool, alive func(answered int)) (answered int, err error) {
	count := min(b.count-first, max(1, mostBatchBytes/b.inSize))
	fields := []int64{int64(b.task), int64(count), int64(b.inSize), int64(b.outSize), int64(flag(isCareful))}
	w.request = append(w.request[:0], genetic.Bytes(fields)...)
	header := len(w.request)
	w.request = append(w.request, make([]byte, count*b.inSize)...)
	for i := range count {
		b.put(first+i, w.request[header+i*b.inSize:][:b.inSize])
	}
	if err := w.greet(); err != nil {
		return 0, err
	}
	if _, err := w.In.Write(w.request); err != nil {
		return 0, err
	}
	if b.task == printing {
		return w.readText(b)
	}
	if len(w.answer) < b.outSize {
		w.answer = genetic.Allocate(int64(b.outSize))
	}
	for ; answered < count; answered++ {
		if _, err := io.ReadFull(w.out, w.answer[:b.outSize]); err != nil {
			return answered, err
		}
		b.get(first+answered, w.answer[:b.outSize])
		if w.out.Buffered() < b.outSize {
			alive(answered + 1)
		}
	}
	return answered, nil
}

var errLong = fmt.Errorf("printed more than %d MiB", mostTextBytes>>20)

func (w *worker) readText(b batch) (answered int, err error) {
	var text []byte
	for !bytes.HasSuffix(text, []byte(endOfText)) {
		next, err := w.out.ReadByte()
		if err != nil {
			return 0, err
		}
		if text = append(text, next); len(text) > mostTextBytes {
			return 0, errLong
		}
	}
	b.get(0, text[:len(text)-len(endOfText)])
	return 1, nil
}

func flag(is bool) int {
	if is {
		return 1
	}
	return 0
}
