package run

import "time"

// Limits end a search; the first one reached wins. Zero means no limit. Counts
// are checked between generations.
type Limits struct {
	Time        time.Duration
	Generations int
	Evaluations int64
	Stagnation  int // generations without an improvement
}

// DefaultTime bounds a run that was given no limit at all.
const DefaultTime = 30 * time.Second

// Stop is why a run ended.
type Stop string

// The reasons to stop, as results spell them.
const (
	Solved      Stop = "solved"
	Time        Stop = "time"
	Generations Stop = "generations"
	Evaluations Stop = "evaluations"
	Stagnation  Stop = "stagnation"
	Interrupt   Stop = "interrupt"
	Failure     Stop = "failure" // of a user's own code
)

// Status is where a search stands between two generations.
type Status struct {
	Generations int
	Evaluations int64
	Stagnant    int // generations since the last improvement
	Solved      bool
	Ended       Stop // why it can go no further, if it cannot
}

// OrDefault returns l or, if it limits nothing, the limits of a run that ends
// after patience generations without an improvement, or after DefaultTime.
func OrDefault(l Limits, patience int) Limits {
	if l == (Limits{}) {
		return Limits{Time: DefaultTime, Stagnation: patience}
	}
	return l
}

// reached returns why the run must stop, apart from its time, or "".
func (l Limits) reached(s Status) Stop {
	switch {
	case s.Solved:
		return Solved
	case s.Ended != "":
		return s.Ended
	case l.Generations > 0 && s.Generations >= l.Generations:
		return Generations
	case l.Evaluations > 0 && s.Evaluations >= l.Evaluations:
		return Evaluations
	case l.Stagnation > 0 && s.Stagnant >= l.Stagnation:
		return Stagnation
	}
	return ""
}

// share returns how far a run has come towards its nearest limit, from 0 to 1.
func (l Limits) share(s Status, elapsed time.Duration) float64 {
	return min(1, max(shareOf(elapsed, l.Time), shareOf(s.Generations, l.Generations),
		shareOf(s.Evaluations, l.Evaluations), shareOf(s.Stagnant, l.Stagnation)))
}

func shareOf[T int | ~int64](done, limit T) float64 {
	if limit <= 0 {
		return 0
	}
	return float64(done) / float64(limit)
}

// left returns the time to the nearest limit that can be foreseen, or 0.
func (l Limits) left(s Status, elapsed time.Duration) time.Duration {
	l.Stagnation = 0
	if share := l.share(s, elapsed); share > 0 {
		return time.Duration(min(float64(elapsed)*(1/share-1), 1<<62))
	}
	return 0
}
