package gp

import (
	"testing"

	"github.com/gpreg/gpreg/gp/internal/backend"
	"github.com/gpreg/gpreg/internal/run"
)

func TestOnlySmallWorkersShortenTheirGenerations(t *testing.T) {
	for _, c := range []struct {
		options       Options
		device        string
		threads, want int
	}{
		{Options{Engine: "guided"}, "cpu", 1, 8},
		{Options{Engine: "guided"}, "cpu", 16, 0},
		{Options{Engine: "guided"}, "cuda", 1, 0},
		{Options{Engine: "guided", Islands: 20}, "cpu", 1, 20},
		{Options{Engine: "classic"}, "cpu", 1, 0},
	} {
		device, _ := run.ParseDevice(c.device)
		if got := c.options.amongPeers(&backend.Backend{Device: device, Threads: c.threads}).Islands; got != c.want {
			t.Errorf("%s on %d threads of %s: got %d islands, want %d", c.options.Engine, c.threads, c.device, got, c.want)
		}
	}
}
