package main

import (
	"bytes"
	"strings"
	"testing"
	"unicode/utf8"
)

// fitOnTerminal runs a short fit as if both outputs were terminals of that width.
func fitOnTerminal(t *testing.T, width int, flags ...string) (out, notes string) {
	t.Helper()
	var stdout, stderr bytes.Buffer
	args := append([]string{"fit", "../../examples/pendulum.csv", "--engine=classic", "--device=cpu", "--generations=3", "--seed=1"}, flags...)
	if code := execute(t.Context(), &streams{out: &stdout, err: &stderr, outIsTerminal: true, errWidth: width}, args); code != 0 {
		t.Fatalf("exit status %d: %s", code, &stderr)
	}
	return stdout.String(), stderr.String()
}

func TestTerminalGetsATableAndAProgressLineThatFits(t *testing.T) {
	for _, width := range []int{40, 80} {
		out, notes := fitOnTerminal(t, width)
		if !strings.Contains(out, "\n* period (s) = ") || strings.Contains(out, "\t") {
			t.Errorf("not a table:\n%s", out)
		}
		if !strings.Contains(notes, "left  rmse") {
			t.Fatalf("no progress in %q", notes)
		}
		for drawn := range strings.SplitSeq(notes, "\r") {
			if !strings.Contains(drawn, "\n") && utf8.RuneCountInString(drawn) >= width {
				t.Errorf("%q does not fit in %d columns", drawn, width)
			}
		}
	}
}

func TestQuietTerminalGetsNoProgress(t *testing.T) {
	if _, notes := fitOnTerminal(t, 80, "-q"); notes != "" {
		t.Errorf("got %q", notes)
	}
}
