package command

import (
	"math/bits"
	"sync"
	"time"
)

// leastPatience is how long the first point waits.
const leastPatience = 500 * time.Millisecond

// patiencePerMiss bounds the time that is lost, for each point, on a slow program that reads to the end of its input.
const patiencePerMiss = 15 * time.Second

// pace decides how long a silent worker keeps its input open. A slow worker looks like one that
// waits for the end of its input, but closing it is safe for both: each answers, and is then replaced.
type pace struct {
	mutex        sync.Mutex
	isPersistent bool // some answer has come with the input open
	longest      time.Duration
}

// patience returns how long to wait, given how many answers in a row have come only after the input was closed.
func (p *pace) patience(misses int) (wait time.Duration, isPersistent bool) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	switch isPowerOfFour := bits.OnesCount(uint(misses)) == 1 && bits.TrailingZeros(uint(misses))%2 == 0; {
	case p.isPersistent:
		return leastPatience + 3*p.longest, true
	case misses == 0 || isPowerOfFour:
		return leastPatience + min(3*p.longest, time.Duration(misses)*patiencePerMiss), false
	}
	return 0, false
}

// learn takes the times at which an answered point was sent and the input was closed, if it was.
func (p *pace) learn(sent, closed time.Time) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.isPersistent = p.isPersistent || closed.IsZero()
	if p.isPersistent {
		p.longest = max(p.longest, time.Since(sent))
	} else {
		p.longest = max(p.longest, time.Since(closed))
	}
}
