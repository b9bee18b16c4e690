package cluster

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gpreg/gpreg/internal/run"
)

// roster is what the workers have said. Its methods are safe for concurrent use.
type roster struct {
	mutex  sync.Mutex
	visits map[string]*visit // to the present job
	latest run.Status        // the generations of the furthest island, and how any has ended

	// These count over all the jobs of a client.
	helpers    map[string]bool
	isFruitful bool // some island has sent what it found
	refusals   map[string]string
	dropped    int
	failure    error
}

type visit struct {
	report
	heard  time.Time
	parcel []byte // the latest, until it is taken
}

func (v *visit) isAlive() bool { return time.Since(v.heard) < patience }

func (r *roster) reset() {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.visits, r.latest = map[string]*visit{}, (run.Status{}); r.helpers == nil {
		r.helpers, r.refusals = map[string]bool{}, map[string]string{}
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
	if v.report, v.heard = said, time.Now(); len(parcel) > 0 {
		v.parcel = parcel
	}
	switch said.Stopped {
	case run.Solved:
		r.latest.Solved = true
	case run.Generations, run.Evaluations, run.Stagnation:
		r.latest.Ended = said.Stopped
	}
	r.isFruitful = r.isFruitful || said.Generations > 0 || said.Evaluations > 0 && len(parcel) > 0
	if said.Phase == refusing {
		r.refusals[said.Worker] = said.Cause
	} else if said.Evaluations > 0 || len(parcel) > 0 {
		r.helpers[said.Worker] = true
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

// Parcels takes the latest of each worker.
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

// count returns how many live workers are in some phases.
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

// isHopeless reports whether no worker has helped, or one that had has since failed at the job.
func (r *roster) isHopeless() bool {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for _, v := range r.visits {
		if v.isAlive() && v.Phase == refusing && r.helpers[v.Worker] {
			return true
		}
	}
	return len(r.helpers) == 0
}

func (r *roster) hasResult() bool {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.isFruitful
}

func (r *roster) drop(messages int) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.dropped += messages
}

// Working returns how many workers have an island now.
func (r *roster) Working() int { return r.count(working, saving) }

// Summary is what came of a client's jobs.
type Summary struct {
	Workers  int    // that did some of the work
	Dropped  int    // messages that were malformed or too large
	Refusers int    // workers that refused or failed
	Causes   string // a line for each of the first few, after the name of one such worker
	Failure  error  // why a job ended early, with a result
}

// Summary returns it so far.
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
	return Summary{len(r.helpers), r.dropped, len(r.refusals), strings.Join(lines, "\n"), r.failure}
}

func (r *roster) fail(cause error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.failure, r.latest.Ended = cause, run.Failure
}
