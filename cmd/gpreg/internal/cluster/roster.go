package cluster

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gpreg/gpreg/internal/run"
)

// roster collects the workers' reports. Its methods are safe for concurrent use.
type roster struct {
	mutex  sync.Mutex
	visits map[string]*visit // to the present job
	latest run.Status        // the generations of the furthest island, and why an island has ended

	// These fields cover all the jobs of a client.
	contributors map[string]bool
	hasResult    atomic.Bool // some island has sent what it found
	refusals     map[string]string
	dropped      atomic.Int64
	failure      error
}

// visit is the client's record of one worker's time at the job.
type visit struct {
	report
	heard  time.Time
	parcel []byte // the latest, until it is taken
}

func (v *visit) isAlive() bool { return time.Since(v.heard) < leaseTime }

func (r *roster) reset() {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.visits, r.latest = map[string]*visit{}, run.Status{}
	if r.contributors == nil {
		r.contributors, r.refusals = map[string]bool{}, map[string]string{}
	}
}

func (r *roster) hear(said report, parcel []byte) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	v := r.visits[said.Visit]
	if v == nil {
		v = &visit{}
		r.visits[said.Visit] = v
	}
	r.latest.Generations = max(r.latest.Generations, said.Generations)
	r.latest.Evaluations += max(said.Evaluations-v.Evaluations, 0)
	said.Evaluations = max(said.Evaluations, v.Evaluations)
	v.report, v.heard = said, time.Now()
	if len(parcel) > 0 {
		v.parcel = parcel
	}
	switch said.Stopped {
	case run.Solved:
		r.latest.Solved = true
	case run.Generations, run.Evaluations, run.Stagnation:
		r.latest.Ended = said.Stopped
	}
	if said.Generations > 0 || said.Evaluations > 0 && len(parcel) > 0 {
		r.hasResult.Store(true)
	}
	if said.Phase == refusing {
		r.refusals[said.Worker] = said.Cause
	} else if said.Evaluations > 0 || len(parcel) > 0 {
		r.contributors[said.Worker] = true
	}
}

// status takes the stagnation of the furthest island that is at work, since migrants bring it the others' gains.
func (r *roster) status() run.Status {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	status, furthest := r.latest, -1
	for _, v := range r.visits {
		if v.isAlive() && v.Phase == working && v.Generations > furthest {
			furthest, status.Stagnant = v.Generations, v.Stagnant
		}
	}
	return status
}

// Parcels takes each worker's latest parcel.
func (r *roster) Parcels() (parcels [][]byte) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for _, v := range r.visits {
		if v.parcel != nil {
			parcels, v.parcel = append(parcels, v.parcel), nil
		}
	}
	return parcels
}

// count returns how many live workers are in any of the phases.
func (r *roster) count(phases ...phase) (n int) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for _, v := range r.visits {
		if v.isAlive() && slices.Contains(phases, v.Phase) {
			n++
		}
	}
	return n
}

// isHopeless reports whether no worker has done any work, or a worker that did has since failed at the job.
func (r *roster) isHopeless() bool {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for _, v := range r.visits {
		if v.isAlive() && v.Phase == refusing && r.contributors[v.Worker] {
			return true
		}
	}
	return len(r.contributors) == 0
}

// Working returns how many workers have an island now.
func (r *roster) Working() int { return r.count(working, saving) }

// Summary is what came of a client's jobs.
type Summary struct {
	Workers  int    // that did some of the work
	Dropped  int    // messages that were malformed or too large
	Refusers int    // workers that refused or failed
	Causes   string // a line for each of the first few causes, after the name of a worker that gave it
	Failure  error  // why a job ended early, with a result
}

// Summary sums up the jobs so far.
func (r *roster) Summary() Summary {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	const mostCauses = 3
	var causes, lines []string
	for _, worker := range slices.Sorted(maps.Keys(r.refusals)) {
		if cause := r.refusals[worker]; len(causes) < mostCauses && !slices.Contains(causes, cause) {
			causes, lines = append(causes, cause), append(lines, fmt.Sprintf("%.80s: %s", worker, cause))
		}
	}
	return Summary{len(r.contributors), int(r.dropped.Load()), len(r.refusals), strings.Join(lines, "\n"), r.failure}
}

func (r *roster) fail(cause error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.failure, r.latest.Ended = cause, run.Failure
}
