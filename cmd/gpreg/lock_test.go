//go:build unix

package main

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// endless is a search that does not end by itself.
const endless = "es --problem rastrigin --size 50 --shift --target-fitness -1 --device cpu --threads 1 --time 1h"

// startSearch returns once the search has claimed its files, which its first note follows.
func startSearch(t *testing.T, words ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), words[0], words[1:]...)
	notes, err := cmd.StderrPipe()
	check(t, err)
	check(t, cmd.Start())
	_, err = bufio.NewReader(notes).ReadString('\n')
	check(t, err)
	return cmd
}

func TestSecondRunOnAFileIsRefused(t *testing.T) {
	t.Chdir(t.TempDir())
	check(t, os.Symlink("run", "alias"))
	const search = "es --minimize cost --var x=0:1 --var y=0:1 --seed 1 --exec"
	first := startSearch(t, append(strings.Fields("gpreg "+search), "simulator calls", "--checkpoint=run", "--history=history", "--time=1h")...)
	second := func(flags ...string) ([]byte, error) {
		return exec.Command("gpreg", append(append(strings.Fields(search), "simulator calls", "--evaluations=9"), flags...)...).CombinedOutput()
	}
	for flag, name := range map[string]string{"--checkpoint": "run", "--resume": "alias", "--history": "history", "--log": "run.log"} {
		if notes, err := second(flag, name); err == nil || !strings.Contains(string(notes), name+" is in use by another run") {
			t.Errorf("%s: got %v and %s", flag, err, notes)
		}
	}
	check(t, first.Process.Kill())
	_ = first.Wait()
	if notes, err := second("--checkpoint=run", "--history=history"); err != nil {
		t.Errorf("after the kill: got %v and %s", err, notes)
	}
}

func TestHangUpUnderNohupIsIgnored(t *testing.T) {
	history := filepath.Join(t.TempDir(), "history")
	cmd := startSearch(t, "sh", "-c", `trap "" HUP; exec gpreg `+endless+` --history "$0"`, history)
	check(t, cmd.Process.Signal(syscall.SIGHUP))
	time.Sleep(20 * time.Millisecond) // so that the signals arrive in order
	check(t, cmd.Process.Signal(syscall.SIGTERM))
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 143 {
		t.Errorf("got %v, want exit status 143", err)
	}
}
