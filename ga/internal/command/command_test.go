package command

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gpreg/gpreg/internal/genetic"
	"github.com/gpreg/gpreg/internal/need"
)

func TestEveryMannerOfProgramGetsEachPointOnce(t *testing.T) {
	need.Time(t)
	for _, c := range []struct {
		manner, line string
		mostStarts   int // a busy machine may cost a persistent worker one restart
	}{
		{"plain", "", 2}, {"slow-start", "", 2}, {"stray", "", 2}, {"slow-start", "cat | %s", 3},
		{"once", "", 4}, {"once", "%s; exit 1", 4}, {"once", "cat | %s", 4}, {"to-the-end", "", 4}, {"unflushed", "", 4},
	} {
		t.Run(c.manner+" "+c.line, func(t *testing.T) {
			t.Parallel()
			r := newTrial(t, c.manner, Config{Line: c.line})
			r.expect("[[2] [4] [2]]", nil, 1, 2, 1)
			r.expect("[[6] [4] [8]]", nil, 3, 2, 4)
			r.expectGiven("1 2 3 4")
			if starts, _ := r.read(); len(starts) > c.mostStarts || r.Spent() != 4 {
				t.Errorf("%d starts and %d evaluations", len(starts), r.Spent())
			}
			if isNoted := r.shown.Len() > 0; isNoted != (c.manner == "stray") {
				t.Errorf("the notes are %q", r.shown.String())
			}
		})
	}
}

func TestPatienceIsSpentEverMoreRarely(t *testing.T) {
	p := pace{longest: time.Hour}
	var waited time.Duration
	for misses := range 1000 {
		wait, _ := p.patience(misses)
		waited += wait
	}
	if first, _ := p.patience(1); first < patiencePerMiss || waited > 1000*patiencePerMiss {
		t.Errorf("it waits %v at first, and %v in all", first, waited)
	}
}

func TestJobsAreNumbered(t *testing.T) {
	// Each worker waits for all three, so none can take every point.
	r := newTrial(t, "plain", Config{Jobs: 3, Line: "cd '" + t.TempDir() + "'; touch $GPREG_WORKER; until [ -e 0 -a -e 1 -a -e 2 ]; do sleep 0.01; done; %s"})
	r.expect("[[2] [4] [6] [8] [10]]", nil, 1, 2, 3, 4, 5)
	if starts, _ := r.read(); fmt.Sprint(slices.Compact(starts)) != "[0 1 2]" {
		t.Errorf("the workers were %v", starts)
	}
}

func TestRepeatIsSentOnlyIfThatDrawIsNotKnown(t *testing.T) {
	r := newTrial(t, "plain", Config{})
	for range 2 {
		fields, err := r.Draw(t.Context(), [][]float64{{1}, {2}, {1}, {1}}, []int{0, 0, 2, 1})
		if fmt.Sprint(fields) != "[[2] [4] [2] [2]]" || err != nil || r.Spent() != 4 {
			t.Errorf("got %v, %v from %d evaluations", fields, err, r.Spent())
		}
	}
}

func TestBudgetIsExact(t *testing.T) {
	r := newTrial(t, "plain", Config{Jobs: 2}).open(1, 3, false)
	r.expect("[[2] [2]]", nil, 1, 1)
	r.expect("[[4] [2] [6] [] [4]]", genetic.ErrSpent, 2, 1, 3, 4, 2)
	r.expect("[[6]]", nil, 3)
	r.expect("[[]]", genetic.ErrSpent, 5)
	if got := fmt.Sprint(r.Spent(), r.Recall([]float64{3}), r.Recall([]float64{4})); got != "3 [6] []" {
		t.Errorf("got %s", got)
	}
}

func TestABadPointIsRetriedAndRanksLast(t *testing.T) {
	need.Time(t)
	for _, c := range []struct {
		manner, cause string
		config        Config
	}{
		{"crash", "exit status 9", Config{}},
		{"crash", "exit status 9", Config{Line: "cat | %s"}},
		{"nonsense", `printed "Solving..."`, Config{}},
		{"hang", "no reply in 1s", Config{Timeout: time.Second}},
	} {
		t.Run(c.manner, func(t *testing.T) {
			t.Parallel()
			r := newTrial(t, c.manner, c.config)
			r.expect("[[2] [] [4] []]", nil, 1, -1, 2, -1)
			r.expectGiven("1 -1 -1 2")
			if shown := r.shown.String(); !strings.Contains(shown, c.cause) || !strings.Contains(shown, "tangled") || r.Spent() != 3 {
				t.Errorf("%d evaluations, with the notes %q", r.Spent(), shown)
			}
		})
	}
}

func TestARetryCanSucceed(t *testing.T) {
	r := newTrial(t, "flaky", Config{})
	r.expect("[[2] [-2]]", nil, 1, -1)
	r.expectGiven("1 -1 -1")
}

func TestFailingEndsTheRun(t *testing.T) {
	for name, c := range map[string]struct {
		config Config
		budget int64
		xs     []float64
		spent  int64
		want   string
	}{
		"at first":     {Config{}, 0, series(-1, 40), 8, "standard error ended with:\nthe mesh is tangled"},
		"later":        {Config{}, 0, append([]float64{1}, series(-1, 40)...), 26, "exit status 9"},
		"whole budget": {Config{}, 2, series(-1, 2), 2, "exit status 9"},
		"not found":    {Config{Line: "./no-such-program"}, 0, series(1, 9), 0, "the command was not found"},
		"misspelt":     {Config{Fields: []string{"ff"}}, 0, series(1, 9), 8, `no field "ff", only ["f" "note"]`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newTrial(t, "crash", c.config).open(1, c.budget, false)
			if err := r.expect("", genetic.ErrFailing, c.xs...); !strings.Contains(err.Error(), c.want) || r.Spent() != c.spent {
				t.Errorf("after %d evaluations: %v", r.Spent(), err)
			}
		})
	}
}

func TestCancellingKeepsTheReplies(t *testing.T) {
	r := newTrial(t, "hang", Config{})
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		defer cancel()
		for given := ""; given != "1 -1" && ctx.Err() == nil; _, given = r.read() {
			time.Sleep(time.Millisecond)
		}
	}()
	fields, err := r.Evaluate(ctx, pointsOf(1, -1, 2))
	if fmt.Sprint(fields) != "[[2] [] []]" || !errors.Is(err, context.Canceled) || r.Spent() != 1 {
		t.Errorf("got %v and %v after %d evaluations", fields, err, r.Spent())
	}
	r.expect("[[4]]", nil, 2)
}

func TestAWorkerMayFinishAfterItsLastAnswer(t *testing.T) {
	t.Parallel()
	r := newTrial(t, "plain", Config{Line: "%s; sleep 1.5; echo summary"})
	r.expect("[[2]]", nil, 1)
	if err := r.Close(t.Context()); err != nil || !strings.Contains(r.shown.String(), `printed "summary" after a reply`) {
		t.Errorf("got %v, with the notes %q", err, r.shown.String())
	}
}
