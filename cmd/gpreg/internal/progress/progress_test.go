package progress

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"unicode/utf8"
)

func TestProgressOffATerminalIsALineAMinute(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log strings.Builder
		line := New(&log, func() int { return 0 }, true)
		for second := 1; second <= 150; second++ {
			time.Sleep(time.Second)
			elapsed := time.Duration(second) * time.Second
			line.Show(Status{second, int64(12_500 * second), elapsed, time.Hour - elapsed, 0.1, "rmse 0.5", "2*x", ""})
		}
		const want = "59m0s left  rmse 0.5  12.5k/s  2*x\n58m0s left  rmse 0.5  12.5k/s  2*x\n"
		if log.String() != want {
			t.Errorf("got %q", log.String())
		}
	})
}

func TestProgressFollowsTheWindowAndLeavesRoomForCtrlC(t *testing.T) {
	var drawn strings.Builder
	width := 120
	line := New(&drawn, func() int { return width }, true)
	for _, width = range []int{120, 40} {
		drawn.Reset()
		line.ShowText(0.5, strings.Repeat("x", 200))
		line.Clear()
		for part := range strings.SplitSeq(drawn.String(), "\r") {
			if utf8.RuneCountInString(part+"^C") >= width {
				t.Errorf("%q does not fit in %d columns", part, width)
			}
		}
	}
}
