package main

import (
	"strings"
	"testing"

	"github.com/gpreg/gpreg/internal/need"
)

func TestEvolvedCountsClassifyUnseenTrains(t *testing.T) {
	need.Time(t)
	var out strings.Builder
	accuracy, err := learn(&out, 3, 300, 2, 2500)
	// Power alone gets about seven in ten right.
	if err != nil || accuracy < 0.95 || !strings.Contains(out.String(), "if cars(weight") {
		t.Errorf("accuracy %v and error %v, with\n%s", accuracy, err, &out)
	}
}
