package run

import (
	"context"
	"errors"
	"math/bits"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// counter is a search whose every generation takes a second and ten evaluations.
type counter struct {
	Search
	status Status
	fail   error
}

func (c *counter) Status() Status { return c.status }

func (c *counter) Step(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(time.Second):
	}
	n := c.status.Generations + 1
	c.status = Status{Generations: n, Evaluations: int64(10 * n), Stagnant: n / 2, Solved: n == 100}
	return c.fail
}

func TestLoopStopsAtTheFirstLimit(t *testing.T) {
	for _, test := range []struct {
		loop        Loop
		want        Stop
		generations int
	}{
		{Loop{}, Solved, 100},
		{Loop{Limits: Limits{Generations: 3, Evaluations: 45}}, Generations, 3},
		{Loop{Limits: Limits{Generations: 9, Evaluations: 45}}, Evaluations, 5},
		{Loop{Limits: OrDefault(Limits{}, 4)}, Stagnation, 8},
		{Loop{Limits: OrDefault(Limits{}, 40), Reserve: func() time.Duration { return time.Second / 2 }}, Time, 29},
		{Loop{Limits: OrDefault(Limits{Time: 2500 * time.Millisecond}, 1)}, Time, 2},
	} {
		synctest.Test(t, func(t *testing.T) {
			search := &counter{}
			test.loop.Start = time.Now()
			got, err := test.loop.Run(t.Context(), search)
			if got != test.want || err != nil || search.status.Generations != test.generations {
				t.Errorf("%+v: %q after %d generations, error %v", test.loop.Limits, got, search.status.Generations, err)
			}
		})
	}
}

func TestLoopReportsInterruptsAndFailures(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		var share float64
		loop := Loop{Limits: Limits{Generations: 4}, OnProgress: func(p Progress) { share = p.Share; cancel() }}
		if got, err := loop.Run(ctx, &counter{}); got != Interrupt || err != nil || share != 0.25 {
			t.Errorf("got %q, %v at share %g", got, err, share)
		}
		broken := errors.New("broken")
		if _, err := loop.Run(t.Context(), &counter{fail: broken}); err != broken {
			t.Errorf("got %v", err)
		}
	})
}

func TestNestedLoopsShareThePool(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool := NewPool(3)
		var active, peak, total atomic.Int64
		err := pool.Each(t.Context(), 2, func(i int) error {
			return pool.Each(t.Context(), 10, func(j int) error {
				peak.Or(1 << active.Add(1))
				time.Sleep(time.Second)
				active.Add(-1)
				total.Add(1 << (10*i + j))
				return nil
			})
		})
		if most := bits.Len64(uint64(peak.Load())) - 1; err != nil || most != 3 || total.Load() != 1<<20-1 {
			t.Errorf("error %v, %d at once, items %b", err, most, total.Load())
		}
	})
}

func TestNeighbouringStreamsAreUnrelated(t *testing.T) {
	seen := map[uint64]bool{}
	for key := range 8 * 8 * 8 {
		stream := NewStream(uint64(key%8), key/8%8, key/64)
		for range 20 {
			seen[stream.Uint64()] = true
		}
	}
	if len(seen) != 512*20 {
		t.Errorf("only %d of %d numbers differ", len(seen), 512*20)
	}
}

func TestParseDevice(t *testing.T) {
	for text, want := range map[string]string{"": "auto", "cpu": "cpu", "cuda": "cuda:0", "cuda:3": "cuda:3", "gpu": "", "cuda:-1": "",
		"cuda:0,0": "cuda:0,0", "cuda:1, cuda:2": "cuda:1,2", "0,1": "", "cuda:0,": "", "cpu,cuda:0": "",
	} {
		if got, err := ParseDevice(text); (err != nil) != (want == "") || err == nil && got.String() != want {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
}
