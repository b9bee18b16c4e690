package cfile

import (
	"sync"
	"time"
)

// pace is the mean time of a score. It tells a hang from slow code soon enough for even a short run to go on.
type pace struct {
	mutex  sync.Mutex
	scored int
	took   time.Duration
}

func (p *pace) learn(t task, items int, took time.Duration) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if t == scoring && items > 0 {
		p.scored, p.took = p.scored+items, p.took+took
	}
}

// timeout returns how long an item may take, unless the user has said.
func (p *pace) timeout(t task) time.Duration {
	const (
		timesTheMean            = 1000
		least, unmeasured, most = time.Second, 10 * time.Second, time.Minute
	)
	p.mutex.Lock()
	defer p.mutex.Unlock()
	limit := min(max(timesTheMean*(p.took/time.Duration(max(p.scored, 1))), least), most).Round(time.Second)
	if t != scoring || p.scored == 0 {
		return max(limit, unmeasured)
	}
	return limit
}
