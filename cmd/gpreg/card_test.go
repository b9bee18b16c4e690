//go:build cuda && linux

package main

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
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

func TestCardNamedTwiceGivesTheSameResult(t *testing.T) {
	needCard(t)
	commands := maps.Clone(searches)
	commands["runs"] = "ga --problem rastrigin --size 40 --runs 5"
	commands["scored on the card"] = "ga --problem rastrigin --engine master-slave --population 20000"
	commands["long classic"] = "fit " + longTable(t) + " --engine classic --population 4096"
	for name, command := range commands {
		twice := search(t, command, "--device=cuda:0,0", "--seed=5", "--generations=12")
		if islands, ok := twice["settings"].(map[string]any)["islands"].(float64); ok && !strings.HasPrefix(command, "fit") {
			command += fmt.Sprint(" --islands ", islands, " --population ", twice["settings"].(map[string]any)["population"])
		}
		once := search(t, command, "--device=cuda:0", "--seed=5", "--generations=12")
		for _, field := range []string{"best", "front", "runs", "evaluations"} {
			if !reflect.DeepEqual(once[field], twice[field]) || twice["device"] != "cuda:0,0" {
				t.Errorf("%s: on %v, %s is %v, and on one card %v", name, twice["device"], field, twice[field], once[field])
			}
		}
	}
}

func longTable(t *testing.T) string {
	table, path := []byte("x,y\n"), filepath.Join(t.TempDir(), "long.csv")
	for i := range 100_000 {
		table = fmt.Appendf(table, "%d,%g\n", i%1000, math.Sqrt(float64(i%1000))+math.Sin(float64(i)))
	}
	check(t, os.WriteFile(path, table, 0o666))
	return path
}

// With no variation, a genome can be on both islands only by migration, and each half of the card has one island.
func TestCardHalvesTradeMigrants(t *testing.T) {
	needCard(t)
	for migrants, wantsShared := range map[string]bool{"0": false, "2": true} {
		path := filepath.Join(t.TempDir(), "members.csv")
		search(t, "ga --problem onemax --size 200 --islands 2 --crossover none --mutation none --migration-interval 1 --generations 3 --device cuda:0,0",
			"--migrants", migrants, "--save-population", path)
		rows, err := csv.NewReader(strings.NewReader(contentOf(t, path))).ReadAll()
		check(t, err)
		island, genome := slices.Index(rows[0], "island"), slices.Index(rows[0], "genome")
		seenOn, isShared := map[string]string{}, false
		for _, row := range rows[1:] {
			isShared = isShared || cmp.Or(seenOn[row[genome]], row[island]) != row[island]
			seenOn[row[genome]] = row[island]
		}
		if isShared != wantsShared {
			t.Errorf("with %s migrants, a genome is on both halves: %v", migrants, isShared)
		}
	}
}

func TestCardThatRefusesTheKernelsIsPassedOver(t *testing.T) {
	needCard(t)
	bed := newTestbed(t)
	bed.env = append(bed.env, "CUDA_DISABLE_PTX_JIT=1", "CUDA_CACHE_DISABLE=1")
	for _, command := range []string{"fit " + longTable(t) + " --islands 2", "ga --problem rastrigin --size 100 --population 20000"} {
		result := bed.start(command + " --generations 2 --format json").result(0)
		if result.Device != "cpu" || result.Generations != 2 || !strings.Contains(fmt.Sprint(result.Warnings), "gpu_unused") {
			t.Errorf("%s: got %d generations on %s, with the warnings %v", command, result.Generations, result.Device, result.Warnings)
		}
		bed.start(command+" --generations 2 --device cuda").exits(1, "CUDA_DISABLE_PTX_JIT")
	}
}
