//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

// process is a gpreg that runs beside a test, and is killed at its end.
type process struct {
	*exec.Cmd
	t          *testing.T
	out, notes syncBuffer
	ended      chan struct{}
}

type syncBuffer struct {
	mutex sync.Mutex
	text  bytes.Buffer
}

func (b *syncBuffer) Write(p []byte) (int, error) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return b.text.Write(p)
}

func (b *syncBuffer) String() string {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return b.text.String()
}

// testbed is a real server on loopback, and a folder in which its clients and workers run.
type testbed struct {
	t      *testing.T
	dir    string
	env    []string
	server *process
	url    string
}

func newTestbed(t *testing.T) *testbed {
	return &testbed{t: t, dir: t.TempDir(), url: "nats://127.0.0.1:0", env: []string{tokenVariable + "="}}
}

// start takes words, and then arguments that may hold spaces.
func (b *testbed) start(words string, more ...string) *process {
	p := &process{Cmd: exec.Command("gpreg", append(strings.Fields(words), more...)...), t: b.t, ended: make(chan struct{})}
	p.Dir, p.Env, p.Stdout, p.Stderr, p.WaitDelay = b.dir, append(os.Environ(), b.env...), &p.out, &p.notes, time.Second
	check(b.t, p.Start())
	go func() { _ = p.Wait(); close(p.ended) }()
	b.t.Cleanup(func() {
		if p.kill(); b.t.Failed() {
			b.t.Logf("%v:\n%s", p.Args, p.notes.String())
		}
	})
	return p
}

// serve starts the server, or starts it again at the same address.
func (b *testbed) serve(flags ...string) *testbed {
	_, address, _ := strings.Cut(b.url, "://")
	b.server = b.start("serve --store store --listen "+address, flags...)
	eventually(b.t, "the server starts", func() bool { return strings.HasSuffix(b.server.out.String(), "\n") })
	b.url = strings.TrimSpace(b.server.out.String())
	return b
}

func (b *testbed) worker(flags ...string) *process {
	p := b.start("worker --device cpu --threads 1 --cluster "+b.url, flags...)
	p.await("Working for")
	return p
}

func (b *testbed) client(words string, more ...string) *process {
	return b.start(words, append(more, "--format=json", "--cluster", b.url)...)
}

func (b *testbed) write(name, content string) {
	check(b.t, os.WriteFile(filepath.Join(b.dir, name), []byte(content), 0o600))
}

// jobsKept counts the streams of jobs in the server's store.
func (b *testbed) jobsKept() int {
	streams, _ := filepath.Glob(filepath.Join(b.dir, "store/jetstream/*/streams/[^.]*_job_*")) // One that is being deleted has a dot.
	return len(streams)
}

// eventually has a limit only so that a failure says what was awaited.
func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for began := time.Now(); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Since(began) > 90*time.Second {
			t.Fatalf("waited in vain until %s", what)
		}
	}
}

func (p *process) await(note string) {
	p.t.Helper()
	eventually(p.t, "a process says "+note, func() bool { return strings.Contains(p.notes.String(), note) })
}

func (p *process) kill() {
	_ = p.Process.Kill()
	<-p.ended
}

func (p *process) exits(code int, note string) {
	p.t.Helper()
	if <-p.ended; p.ProcessState.ExitCode() != code || !strings.Contains(p.notes.String(), note) {
		p.t.Fatalf("%v: got %v, want exit status %d and %q", p.Args, p.ProcessState, code, note)
	}
}

// clusterResult is what the tests read of a model or an outcome.
type clusterResult struct {
	Device, Stopped                   string
	Workers, Generations, Evaluations int
	Warnings                          []struct{ Code, Message string }
	Best                              struct {
		Formula       string
		Fitness, RMSE float64
		Genome        json.RawMessage
	}
	Front, Runs, Targets []json.RawMessage
}

func (p *process) result(code int) (r clusterResult) {
	p.t.Helper()
	p.exits(code, "")
	check(p.t, json.Unmarshal([]byte(p.out.String()), &r))
	return r
}

// interim returns what a client has last saved with -o soFar.json.
func (b *testbed) interim() (r clusterResult) {
	content, err := os.ReadFile(filepath.Join(b.dir, "soFar.json"))
	if !errors.Is(err, os.ErrNotExist) {
		check(b.t, json.Unmarshal(content, &r))
	}
	return r
}

// sideBySide runs subtests all at once, since they spend their time waiting.
func sideBySide(t *testing.T, tests map[string]func(*testbed)) {
	t.Parallel()
	var running sync.WaitGroup
	for name, test := range tests {
		running.Go(func() { t.Run(name, func(t *testing.T) { test(newTestbed(t)) }) })
	}
	running.Wait()
}
