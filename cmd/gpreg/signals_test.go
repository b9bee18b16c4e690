//go:build unix

package main

import (
	"bufio"
	"bytes"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gpreg/gpreg/formulas/model"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestSignalPrintsAndSavesTheResultSoFar(t *testing.T) {
	const noise = "x,y\n1,7\n2,1\n3,8\n4,2\n5,8\n6,1\n7,9\n8,4\n9,5\n"
	for signal, code := range map[syscall.Signal]int{syscall.SIGINT: 130, syscall.SIGTERM: 143, syscall.SIGHUP: 129} {
		path := filepath.Join(t.TempDir(), "model.json")
		cmd := exec.CommandContext(t.Context(), "gpreg", "fit", "-", "--device=cpu", "--max-size=7", "--time=1h", "--format=json", "-o", path)
		var printed bytes.Buffer
		cmd.Stdin, cmd.Stdout = strings.NewReader(noise), &printed
		notes, err := cmd.StderrPipe()
		check(t, err)
		check(t, cmd.Start())
		_, err = bufio.NewReader(notes).ReadString('\n') // The first note follows loading.
		check(t, err)
		check(t, cmd.Process.Signal(signal))
		if err := cmd.Wait(); cmd.ProcessState.ExitCode() != code {
			t.Errorf("%v: got %v, want exit status %d", signal, err, code)
		}
		saved, err := os.ReadFile(path)
		check(t, err)
		for _, source := range []io.Reader{&printed, bytes.NewReader(saved)} {
			result, err := model.Read("result", source)
			check(t, err)
			if result.Stopped != "interrupt" {
				t.Errorf("%v: stopped by %s", signal, result.Stopped)
			}
		}
	}
}

func TestSignalEndsTheWaitForInput(t *testing.T) {
	cmd := exec.CommandContext(t.Context(), "gpreg", "fit", "-")
	input, err := cmd.StdinPipe()
	check(t, err)
	check(t, cmd.Start())
	// This is more than a pipe holds, so gpreg is reading by the time it is written.
	_, err = io.WriteString(input, "x,y\n"+strings.Repeat("1,2\n", 1<<17))
	check(t, err)
	check(t, cmd.Process.Signal(syscall.SIGINT))
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 130 {
		t.Errorf("got %v, want exit status 130", err)
	}
}

func TestSecondSignalEndsAtOnce(t *testing.T) {
	cmd := exec.CommandContext(t.Context(), "gpreg", "predict", "../../formulas/model/testdata/version1.json", "-")
	cmd.Stdin = strings.NewReader("axis (AU)\n" + strings.Repeat("2\n", 1<<16))
	output, err := cmd.StdoutPipe()
	check(t, err)
	check(t, cmd.Start())
	// The rest of the output is never read, so gpreg cannot finish by itself.
	_, err = output.Read(make([]byte, 1))
	check(t, err)
	go func() {
		for cmd.Process.Signal(syscall.SIGTERM) == nil {
			time.Sleep(20 * time.Millisecond)
		}
	}()
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 143 {
		t.Errorf("got %v, want exit status 143", err)
	}
}

func TestClosedPipeIsQuietAndLosesNoFile(t *testing.T) {
	for _, closesNotes := range []bool{false, true} {
		reader, writer, err := os.Pipe()
		check(t, err)
		reader.Close()
		defer writer.Close()
		path := filepath.Join(t.TempDir(), "result.json")
		cmd := exec.CommandContext(t.Context(), "gpreg", "ga", "--problem=onemax", "--size=8", "--device=cpu", "--generations=1", "-o", path)
		var notes strings.Builder
		if cmd.Stdout, cmd.Stderr = writer, &notes; closesNotes {
			cmd.Stderr = writer
		}
		if err := cmd.Run(); cmd.ProcessState.ExitCode() != 141 || strings.Contains(notes.String(), "pipe") {
			t.Errorf("got %v and %q, want exit status 141", err, &notes)
		}
		_, err = os.Stat(path)
		check(t, err)
	}
}

func TestOutputFileMayNotBeARedirectedStream(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "out.csv"))
	check(t, err)
	defer file.Close()
	var notes strings.Builder
	code := execute(t.Context(), &streams{out: file, err: &notes}, []string{"ga", "--problem=onemax", "--history", file.Name()})
	if code != exitUsage || !strings.Contains(notes.String(), "--history and standard output both") {
		t.Errorf("got %d and %q", code, &notes)
	}
}
