//go:build cuda && linux

package gabench

import (
	"os"
	"reflect"
	"testing"

	"github.com/gpreg/gpreg/ga"
	"github.com/gpreg/gpreg/gpukernels"
)

func TestCardBreedsBytesAsTheHostDoes(t *testing.T) {
	if _, err := gpukernels.Cards(); err != nil && os.Getenv("GPREG_REQUIRE_GPU") != "1" {
		t.Skip(err)
	}
	gpukernels.OpenEarly(0)
	searches := packing()
	bytes := searches[len(searches)-1]
	// One block holds the first in shared memory, and the last has a block for each pair.
	for _, shape := range []struct{ genes, population int }{{37, 16}, {1001, 500}, {pedemonteBits, 960}} {
		bytes.problem = inBytes(shape.genes)
		var members [2][]ga.Member
		var runs [2]ga.Run
		for i, device := range []string{"cpu", "cuda"} {
			runs[i] = bytes.runFor(t, device, shape.population, 10, func(m ga.Member) error { members[i] = append(members[i], m); return nil }).BestRun
		}
		if len(members[0]) != shape.population || !reflect.DeepEqual(members[0], members[1]) || !reflect.DeepEqual(runs[0], runs[1]) {
			t.Errorf("%+v: the populations differ, with a best of %g on the host and %g on the card", shape, runs[0].Best.Fitness, runs[1].Best.Fitness)
		}
	}
}
