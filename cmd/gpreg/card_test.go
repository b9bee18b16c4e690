//go:build cuda && linux

package main

import (
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/gpreg/gpreg/gpukernels"
)

func needCard(t *testing.T) {
	if _, err := gpukernels.Cards(); err != nil && os.Getenv("GPREG_REQUIRE_GPU") != "1" {
		t.Skip(err)
	}
	gpukernels.OpenEarly(0) // which spares each search the opening of the card
}

func TestCardResumeIsExact(t *testing.T) {
	needCard(t)
	checkResumeIsExact(t, "cuda")
}

func TestCardAndHostResumeEachOther(t *testing.T) {
	needCard(t)
	for name, command := range searches {
		for _, devices := range [][2]string{{"cuda:0", "cpu"}, {"cpu", "cuda:0"}} {
			checkpoint := filepath.Join(t.TempDir(), "run")
			first := search(t, command, "--device", devices[0], "--seed=5", "--generations=20", "--checkpoint", checkpoint)
			moved := search(t, command, "--device", devices[1], "--generations=20", "--resume", checkpoint)
			last := search(t, command, "--device", devices[1], "--generations=40", "--resume", checkpoint)
			if errorOf(moved) != errorOf(first) || last["generations"] != 40.0 || last["device"] != devices[1] || errorOf(last) > errorOf(first)+0.1*math.Abs(errorOf(first)) {
				t.Errorf("%s on %v: first %v\nmoved: %v\nlast: %v", name, devices, first, moved, last)
			}
		}
	}
}
