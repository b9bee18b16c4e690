//go:build unix

package main

import (
	"flag"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/gpreg/gpreg/internal/need"
)

var kills = flag.Int("kills", 4, "how often to kill each search")

func TestKilledSearchResumes(t *testing.T) {
	need.Time(t)
	random := rand.New(rand.NewPCG(1, 1))
	for _, command := range []string{searches["classic"], searches["guided"], "es --problem weierstrass --size 20 --population 4 --shift --target-fitness -1"} {
		dir := t.TempDir()
		checkpoint, history, whole := filepath.Join(dir, "run"), filepath.Join(dir, "parts.csv"), filepath.Join(dir, "whole.csv")
		command += " --device cpu --seed 5"
		keeping := []string{"--checkpoint", checkpoint, "--history", history}
		for range *kills {
			before, _ := os.Stat(checkpoint)
			cmd := exec.CommandContext(t.Context(), "gpreg", append(strings.Fields(command+" --time 1h --checkpoint-every 1ms"), keeping...)...)
			check(t, cmd.Start())
			ended := make(chan error)
			go func() { ended <- cmd.Wait() }()
			for now := before; now == nil || before != nil && now.ModTime().Equal(before.ModTime()); now, _ = os.Stat(checkpoint) {
				select {
				case err := <-ended:
					t.Fatalf("%s did not resume: %v", command, err)
				case <-time.After(time.Millisecond):
				}
			}
			time.Sleep(time.Duration(random.IntN(10_000)) * time.Microsecond)
			check(t, cmd.Process.Kill())
			<-ended
		}

		reached := search(t, command, append(keeping, "--generations=1")...)["generations"].(float64)
		limit := "--generations=" + strconv.Itoa(int(reached)+2)
		got, want := search(t, command, append(keeping, limit)...), search(t, command, limit, "--history", whole)
		if !reflect.DeepEqual(got, want) || !reflect.DeepEqual(historyOf(t, history), historyOf(t, whole)) {
			t.Errorf("after the kills: %v\nunbroken: %v", got, want)
		}
	}
}

func TestKilledCommandRepeatsNoEvaluation(t *testing.T) {
	need.Time(t)
	for _, method := range []string{"es", "es --strategy de", "ga", "ga --minimize load", "es noisy", "ga noisy"} {
		t.Run(method, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			method, isNoisy := strings.CutSuffix(method, " noisy")
			ending, hangs := "", []string{"3", "29"}
			if isNoisy { // The last is among the final repeats.
				ending, hangs = "noisy", append(hangs, "43")
			}
			calls, whole := filepath.Join(dir, "calls"+ending), filepath.Join(dir, "whole"+ending)
			command := method + " --minimize cost --var x=-5:5 --var y=-5:5 --evaluations 45 --seed 5 --exec"
			// The command stays the same, and a file says where it hangs.
			flags := []string{"simulator " + calls + " $(cat " + calls + ".last)", "--checkpoint", filepath.Join(dir, "run")}
			for _, last := range hangs {
				check(t, os.WriteFile(calls+".last", []byte(last+" hang"), 0o666))
				cmd := exec.CommandContext(t.Context(), "gpreg", append(strings.Fields(command), flags...)...)
				check(t, cmd.Start())
				ended := make(chan error)
				go func() { ended <- cmd.Wait() }()
				for os.Remove(calls+".hung") != nil {
					select {
					case err := <-ended:
						t.Fatalf("it ended early: %v", err)
					case <-time.After(time.Millisecond):
					}
				}
				check(t, cmd.Process.Kill())
				<-ended
			}
			check(t, os.WriteFile(calls+".last", nil, 0o666))
			want := search(t, command, "simulator "+whole)
			for range 2 { // the second finds it finished
				got := search(t, command, flags...)
				if !reflect.DeepEqual([]any{got["best"], got["front"], got["evaluations"]}, []any{want["best"], want["front"], 45.0}) {
					t.Errorf("after the kills: %v\nunbroken: %v", got, want)
				}
			}
			if got, want := contentOf(t, calls), contentOf(t, whole); got != want || strings.Count(got, "\n") != 45 {
				t.Errorf("the points were\n%s\nand unbroken\n%s", got, want)
			}
		})
	}
}

func contentOf(t *testing.T, path string) string {
	content, err := os.ReadFile(path)
	check(t, err)
	return string(content)
}
