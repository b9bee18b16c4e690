package process

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"testing"
	"time"

	"golang.org/x/sys/windows"
)

const roleVariable = "GPREG_TEST_ROLE"

func playing(role string) *exec.Cmd {
	cmd := exec.Command(must(os.Executable()))
	cmd.Env = append(os.Environ(), roleVariable+"="+role)
	return cmd
}

// TestMain plays a supervisor, its worker or that worker's child. The first two print the child's number.
func TestMain(m *testing.M) {
	switch os.Getenv(roleVariable) {
	case "":
		os.Exit(m.Run())
	case "supervisor":
		_, _ = io.Copy(os.Stdout, must(Start(playing("worker"))).Out)
	case "worker":
		child := playing("child")
		must(0, child.Start())
		fmt.Println(child.Process.Pid)
		_, _ = io.Copy(io.Discard, os.Stdin)
	case "child":
		time.Sleep(10 * time.Minute)
	}
}

func TestNothingIsLeft(t *testing.T) {
	for name, start := range map[string]func() (out io.Reader, end func()){
		"kill": func() (io.Reader, func()) {
			p := must(Start(playing("worker")))
			return p.Out, p.Kill
		},
		"exit": func() (io.Reader, func()) {
			p := must(Start(playing("worker")))
			t.Cleanup(p.Kill)
			return p.Out, func() { p.In.Close() }
		},
		"supervisor is killed": func() (io.Reader, func()) {
			cmd := playing("supervisor")
			out := must(cmd.StdoutPipe())
			must(0, cmd.Start())
			return out, func() { must(0, cmd.Process.Kill()); _ = cmd.Wait() }
		},
	} {
		out, end := start()
		var pid uint32
		must(fmt.Fscan(out, &pid))
		child := must(windows.OpenProcess(windows.SYNCHRONIZE|windows.PROCESS_TERMINATE, false, pid))
		if end(); must(windows.WaitForSingleObject(child, 20_000)) != windows.WAIT_OBJECT_0 {
			t.Errorf("%s: a process is left", name)
			_ = windows.TerminateProcess(child, 1)
		}
		must(0, windows.CloseHandle(child))
	}
}

func TestShellKeepsItsExitCode(t *testing.T) {
	p := must(Start(Shell("exit 7")))
	<-p.Ended()
	if p.Kill(); p.Status().ExitCode() != 7 {
		t.Errorf("it ended with %v", p.Status())
	}
}
