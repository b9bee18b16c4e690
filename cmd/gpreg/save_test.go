package main

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// No draft fits beside a file whose name is as long as a name may be. That stands for a folder that cannot be
// written, which the superuser does not have.
func TestFileThatAllowsNoDraftIsWrittenOver(t *testing.T) {
	t.Chdir(t.TempDir())
	args, marks := []string{"ga", "--problem=onemax", "--size=8", "--device=cpu"}, map[string]string{}
	for flag, mark := range map[string]string{"output": "format_version", "checkpoint": "checkpoint", "save-population": "genome", "history": "worst"} {
		name := flag + strings.Repeat("x", 250-len(flag))
		if err := os.WriteFile(name, nil, 0o666); err != nil {
			t.Skip("the file system has no long names: ", err)
		}
		args, marks[name] = append(args, "--"+flag, name), mark
	}
	var notes strings.Builder
	if code := execute(t.Context(), &streams{out: &notes, err: &notes}, args); code != 0 {
		t.Fatalf("exit status %d: %s", code, &notes)
	}
	for name, mark := range marks {
		if content, _ := os.ReadFile(name); !strings.Contains(string(content), mark) {
			t.Errorf("%.20s holds %.80q", name, content)
		}
	}
}

// closedTerminal hangs up at the first note, and fails every write.
type closedTerminal struct{ hangUp context.CancelCauseFunc }

func (c closedTerminal) Write([]byte) (int, error) {
	c.hangUp(interruption(syscall.SIGHUP))
	return 0, &os.PathError{Op: "write", Path: "/dev/stdout", Err: syscall.EIO}
}

func TestClosedTerminalLosesNoFile(t *testing.T) {
	for _, command := range []string{"fit ../../examples/pendulum.csv", "ga --problem onemax", "es --problem sphere"} {
		ctx, hangUp := context.WithCancelCause(t.Context())
		terminal, path := closedTerminal{hangUp}, filepath.Join(t.TempDir(), "result.json")
		code := execute(ctx, &streams{out: terminal, err: terminal, outIsTerminal: true, errWidth: 80}, append(strings.Fields(command), "--device=cpu", "-o", path))
		if saved, _ := os.ReadFile(path); code != 129 || !strings.Contains(string(saved), `"stopped": "interrupt"`) {
			t.Errorf("%s: got exit status %d and %.200q", command, code, saved)
		}
	}
}
