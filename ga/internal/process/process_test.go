//go:build unix

package process

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gpreg/gpreg/internal/genetic"
)

// family is a busy worker with grandchildren. All of them hold descriptor 3, which ends only when the last is dead.
var family = `trap "" TERM HUP; (sleep 600 & sleep 600) & ` + ownGroup() + `sh -c 'echo ready; sleep 600'; exit`

// ownGroup returns a prefix that puts a command in a process group of its own, where that can be followed.
func ownGroup() string {
	if runtime.GOOS == "linux" {
		return "timeout 600 "
	}
	return ""
}

func startFamily(line string, witness *os.File) (*Process, error) {
	cmd := Shell(line)
	cmd.ExtraFiles = []*os.File{witness}
	p, err := Start(cmd)
	if err == nil {
		_, err = bufio.NewReader(p.Out).ReadString('\n')
	}
	return p, err
}

func TestMain(m *testing.M) {
	if os.Getenv("GPREG_TEST_SUPERVISOR") == "" {
		os.Exit(m.Run())
	}
	if _, err := startFamily(family, os.NewFile(3, "witness")); err != nil {
		panic(err)
	}
	_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
	select {}
}

func TestNothingIsLeft(t *testing.T) {
	for name, end := range map[string]func(*testing.T, *os.File){
		"kill": func(_ *testing.T, witness *os.File) { must(startFamily(family, witness)).Kill() },
		"stop": func(t *testing.T, witness *os.File) { must(startFamily(family, witness)).Stop(t.Context()) },
		"exit": func(t *testing.T, witness *os.File) {
			t.Cleanup(must(startFamily("sleep 600 & echo ready", witness)).Kill)
		},
		"supervisor is killed": func(t *testing.T, witness *os.File) {
			cmd := exec.Command(must(os.Executable()))
			cmd.Env, cmd.ExtraFiles = append(os.Environ(), "GPREG_TEST_SUPERVISOR=1"), []*os.File{witness}
			if err := cmd.Run(); fmt.Sprint(err) != "signal: killed" {
				t.Errorf("the supervisor ended with %v", err)
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			watched, witness, err := os.Pipe()
			if err != nil {
				t.Fatal(err)
			}
			defer watched.Close()
			end(t, witness)
			witness.Close()
			must(0, watched.SetDeadline(time.Now().Add(time.Minute)))
			if _, err := io.ReadAll(watched); err != nil {
				t.Errorf("a process is left: %v", err)
			}
		})
	}
}

func TestStopLetsAWorkerFinish(t *testing.T) {
	p := must(Start(Shell("cat; echo saved >&2; exit 7")))
	if group := must(syscall.Getpgid(p.cmd.Process.Pid)); group == syscall.Getpgrp() {
		t.Error("a Ctrl-C would reach the worker")
	}
	p.Stop(context.Background())
	if p.Status().ExitCode() != 7 || p.Stderr() != "saved" {
		t.Errorf("it ended with %v and %q", p.Status(), p.Stderr())
	}
}

func TestStderrIsBoundedAndPlain(t *testing.T) {
	p := must(Start(Shell(`yes noise | head -n 9000 >&2; printf '\033[2Jlast\n' >&2`)))
	<-p.Ended()
	p.Kill()
	if got := p.Stderr(); len(got) > tailBytes || !strings.HasPrefix(got, "noise\n") || !strings.HasSuffix(got, "\n[2Jlast") {
		t.Errorf("got %q", got)
	}
}

func TestOnlyTheFirstFailuresAreNoted(t *testing.T) {
	var shown strings.Builder
	notes, failure := Notes{To: &shown}, &Failure{"it fell", "catch it", "trace\nValueError"}
	for range 10 {
		notes.Failed("a point", failure)
	}
	if got := strings.Count(shown.String(), "it fell (ValueError)"); got != mostNotes || !errors.Is(failure, genetic.ErrFailing) {
		t.Errorf("got %q", shown.String())
	}
}
