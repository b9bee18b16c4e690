package gp_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gpreg/gpreg/gp"
)

func fitAll(t *testing.T, tables []gp.Data, options gp.Options) []*gp.Result {
	t.Helper()
	options.Device = "cpu"
	results, err := gp.FitAll(t.Context(), tables, options)
	if err != nil {
		t.Fatal(err)
	}
	for _, result := range results {
		result.Settings = gp.Options{}
	}
	return results
}

func TestEachOfSeveralTargetsGetsWhatItWouldAlone(t *testing.T) {
	eachSeed(t, "targets", func(t *testing.T, rng *rand.Rand) {
		tables := []gp.Data{randomTable(rng, "x*y", 40, 1, 0), randomTable(rng, "x/z + y", 60, 1, 0.05), randomTable(rng, "7", 20, 1, 0), randomTable(rng, "x^2", 50, 1, 0.05)}
		tables[3].Loss = "absolute"
		options := brief(rng, gp.Options{MaxSize: 12})
		together := fitAll(t, tables, options)
		for i, want := range []gp.Stop{"solved", "generations", "solved", "generations"} {
			alone := fitAll(t, tables[i:i+1], options)[0]
			if got := together[i]; got.Stopped != want || fingerprint(got) != fingerprint(alone) {
				t.Errorf("together, target %d gave %s\nand alone %s", i, fingerprint(got), fingerprint(alone))
			}
		}
		if got := together[0].Best; !slices.Equal(got.Tree, formulaOf("x*y").Tree) {
			t.Errorf("got %s for x*y", spell(got))
		}
	})
}

// fingerprint spells results in full. Unlike a comparison of values, it takes NaN to equal itself.
func fingerprint(results ...*gp.Result) (text string) {
	for _, result := range results {
		plain := *result
		plain.Best.Noise, plain.Front = nil, slices.Clone(result.Front) // whose addresses differ
		for i := range plain.Front {
			plain.Front[i].Noise = nil
		}
		text += fmt.Sprintln(plain, result.Best.Noise)
	}
	return text
}

func TestThreadsAndResumingChangeNothing(t *testing.T) {
	noisy := func(rng *rand.Rand, groups int, loss string) gp.Data {
		data := randomTable(rng, "x*y/(z + 1) + sin(x)", 48, groups, 0.05)
		data.Loss = loss
		return data
	}
	for name, draw := range map[string]func(rng *rand.Rand) ([]gp.Data, gp.Options){
		"loss": func(rng *rand.Rand) ([]gp.Data, gp.Options) {
			return []gp.Data{noisy(rng, 1, oneOf(rng, "huber", "quantile:0.8", "abs(target - prediction)^1.5"))}, gp.Options{MaxSize: 15}
		},
		"groups": func(rng *rand.Rand) ([]gp.Data, gp.Options) {
			return []gp.Data{noisy(rng, 2, "")}, gp.Options{MaxSize: 15}
		},
		"targets": func(rng *rand.Rand) ([]gp.Data, gp.Options) {
			return []gp.Data{randomTable(rng, "x*y", 30, 1, 0), noisy(rng, 1, "absolute"), noisy(rng, 1, "")}, gp.Options{MaxSize: 12}
		},
		"rules": func(rng *rand.Rand) ([]gp.Data, gp.Options) {
			data, options, _ := mixture(rng)
			return []gp.Data{data}, options
		},
	} {
		eachSeed(t, name, func(t *testing.T, rng *rand.Rand) {
			tables, options := draw(rng)
			options = brief(rng, options)
			options.Limits.Generations, options.Islands = 4, 3
			want := fingerprint(fitAll(t, tables, options)...)

			// One run shows both, since either change would alter it.
			var checkpoint []byte
			options.Threads, options.Limits.Generations = 8, 2
			options.Journal.OnCheckpoint = func(saved []byte) { checkpoint = saved }
			fitAll(t, tables, options)
			options.Limits.Generations, options.Journal = 4, gp.Journal{Resume: checkpoint}
			if got := fingerprint(fitAll(t, tables, options)...); got != want {
				t.Errorf("resumed on eight threads:\n%s\nunbroken on one:\n%s", got, want)
			}
		})
	}
}
