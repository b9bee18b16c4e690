package cfile

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/gpreg/gpreg/ga/internal/process"
)

// executable is a compiled worker. It is held in memory, in case the cache is emptied or cannot be written.
type executable struct {
	path    string // in the cache, or empty
	image   []byte
	headers []string // the text of the user's own
}

// exeName suits Windows, and does no harm elsewhere.
const exeName = "worker.exe"

// place returns a path to run it by, and the function that clears up afterwards.
func (e *executable) place() (path string, remove func(), err error) {
	if _, err := os.Stat(e.path); err == nil {
		return e.path, func() {}, nil
	}
	folder, err := os.MkdirTemp("", "gpreg-")
	if err != nil {
		return "", nil, err
	}
	path, remove = filepath.Join(folder, exeName), func() { os.RemoveAll(folder) }
	if err := process.WriteProgram(path, e.image); err != nil {
		remove()
		return "", nil, err
	}
	return path, remove, nil
}

// ownHeader matches where the preprocessor enters a header that is not the system's.
var ownHeader = regexp.MustCompile(`(?m)^# 1 ("[^<].*") 1\r?$`)

// build compiles a worker, unless the cache has it. Its key is of the preprocessed text, so no header can go stale.
func (p *Program) build(ctx context.Context, source string, defines []string, level string) (*executable, error) {
	folder, err := os.MkdirTemp("", "gpreg-")
	if err != nil {
		return nil, fmt.Errorf("%w; set TMPDIR to a folder that can be written", err)
	}
	defer os.RemoveAll(folder)
	sources := []string{filepath.Join(folder, "gpreg_problem.c"), filepath.Join(folder, "gpreg_worker.c")}
	err = os.WriteFile(sources[0], []byte(source), 0o600)
	if err := errors.Join(err, os.WriteFile(sources[1], []byte(workerSource), 0o600)); err != nil {
		return nil, err
	}
	// Strict C leaves names such as y1 and index to the user, and fuses no multiplications.
	flags := []string{"-std=c11", level, "-fno-math-errno", "-iquote", filepath.Dir(p.file.Name)}
	for _, define := range defines {
		flags = append(flags, "-D"+define)
	}
	version, err := p.runCompiler(ctx, "--version")
	if err != nil {
		return nil, err
	}
	text, err := p.runCompiler(ctx, slices.Concat(flags, []string{"-E", sources[0]})...)
	if err != nil {
		return nil, err
	}
	e := &executable{}
	for _, match := range ownHeader.FindAllSubmatch(text, -1) {
		name, _ := strconv.Unquote(string(match[1]))
		header, _ := os.ReadFile(name) // the compiler has just read it
		e.headers = append(e.headers, string(header))
	}
	text = bytes.ReplaceAll(text, []byte(filepath.Base(folder)), nil)
	key := sha256.Sum256(fmt.Appendf(text, "%q %q %q %s %s", compiler(), version, flags, runtime.GOARCH, workerSource))
	if cache, err := os.UserCacheDir(); err == nil {
		e.path = filepath.Join(cache, "gpreg", "c", fmt.Sprintf("%x-%s", key[:16], exeName))
	}
	if e.image, err = os.ReadFile(e.path); err == nil && len(e.image) > 0 {
		return e, nil
	}

	if runtime.GOOS == "darwin" {
		flags = append(flags, "-Wl,-undefined,dynamic_lookup") // or a weak symbol must still be defined
	}
	made := filepath.Join(folder, exeName)
	if _, err := p.runCompiler(ctx, slices.Concat(flags, sources, []string{"-o", made, "-lm"})...); err != nil {
		return nil, err
	}
	if e.image, err = os.ReadFile(made); err != nil {
		return nil, err
	}
	if e.path == "" || os.MkdirAll(filepath.Dir(e.path), 0o700) != nil || process.WriteProgram(e.path, e.image) != nil {
		e.path = ""
	}
	return e, nil
}

func compiler() []string {
	if words := strings.Fields(os.Getenv("CC")); len(words) > 0 {
		return words
	}
	return []string{"cc"}
}

func (p *Program) runCompiler(ctx context.Context, arguments ...string) ([]byte, error) {
	words := append(compiler(), arguments...)
	var messages strings.Builder
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "LC_ALL=C"), &messages
	running, err := process.Start(cmd)
	if err != nil {
		return nil, fmt.Errorf("%s needs a C compiler, and %s cannot be run (%w); install gcc or clang "+
			"(apt install build-essential, or xcode-select --install), or name yours in CC", p.file.Name, words[0], err)
	}
	defer context.AfterFunc(ctx, running.Kill)()
	output, err := io.ReadAll(running.Out)
	<-running.Ended()
	running.Kill()
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case !running.Status().Success():
		return nil, p.refusal(messages.String())
	}
	return output, err
}
