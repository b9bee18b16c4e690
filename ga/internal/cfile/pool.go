package cfile

import (
	"bufio"
	"context"
	"encoding/binary"
	"os/exec"
	"sync"

	"github.com/gpreg/gpreg/ga/internal/process"
	"github.com/gpreg/gpreg/internal/genetic"
)

// pool is the workers of one executable. It starts one whenever none is free.
type pool struct {
	*Program
	built    *executable
	greeting []byte // the input and the bounds

	mutex    sync.Mutex
	path     string
	remove   func()
	free     []*worker
	isClosed bool
	records  map[task]record
	failed   genetic.Failures
}

// record counts a task's successes and failures.
type record struct {
	hasSucceeded bool
	streak       int // how many items in a row have failed
}

type worker struct {
	*process.Process
	out      *bufio.Reader
	greeting []byte // until it is sent

	request, answer []byte
}

func (p *Program) newPool(built *executable, isDouble bool, bounds ...[]float64) *pool {
	tables := p.card(isDouble).Tables
	blocks := tables[:2]
	for _, side := range bounds {
		blocks = append(blocks, genetic.RealBytes(side, isDouble))
	}
	var greeting []byte
	for _, block := range blocks {
		greeting = append(binary.NativeEndian.AppendUint64(greeting, uint64(len(block))), block...)
	}
	return &pool{Program: p, built: built, greeting: greeting, records: map[task]record{}}
}

func (p *pool) take() (w *worker, err error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if last := len(p.free) - 1; last >= 0 {
		w, p.free = p.free[last], p.free[:last]
		return w, nil
	}
	if p.path == "" {
		p.path, p.remove, err = p.built.place()
	}
	if err == nil {
		cmd := exec.Command(p.path)
		cmd.Stderr = &p.notes
		w = &worker{greeting: p.greeting}
		w.Process, err = process.Start(cmd)
	}
	if err != nil {
		return nil, &process.Failure{
			Cause:  "the compiled " + p.file.Name + " cannot be started: " + err.Error(),
			Remedy: "try fewer --threads, or set XDG_CACHE_HOME to a folder from which programs may run",
		}
	}
	w.out = bufio.NewReaderSize(w.Out, 1<<16)
	return w, nil
}

func (w *worker) greet() (err error) {
	if w.greeting != nil {
		_, err = w.In.Write(w.greeting)
	}
	w.greeting = nil
	return err
}

// release frees a sound worker.
func (p *pool) release(w *worker) {
	p.mutex.Lock()
	p.free = append(p.free, w)
	isClosed := p.isClosed
	p.mutex.Unlock()
	if isClosed {
		p.close()
	}
}

// close ends the free workers. After it, each ends as soon as it is free.
func (p *pool) close() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	var stopping sync.WaitGroup
	for _, w := range p.free {
		stopping.Go(func() { w.Stop(context.Background()) })
	}
	stopping.Wait()
	if p.path != "" {
		p.remove()
	}
	p.free, p.path, p.isClosed = nil, "", true
}

// tally counts items that succeeded and then any one that failed. It returns the task's record.
func (p *pool) tally(t task, succeeded int, failure *process.Failure) record {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	r := p.records[t]
	if succeeded > 0 {
		r = record{hasSucceeded: true}
	}
	if failure != nil {
		r.streak++
		p.failed.Add(failure.Cause)
	}
	p.records[t] = r
	return r
}

func (p *pool) failures() genetic.Failures {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.failed
}
