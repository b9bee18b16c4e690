package cluster

import (
	"context"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/gpreg/gpreg/internal/run"
)

func TestWorkerOfAnotherVersionRefuses(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	urls, ended, quiet := make(chan string), make(chan error), func(string, ...any) {}
	go func() {
		ended <- Server{Listen: "127.0.0.1:0", Store: t.TempDir(), Notef: quiet}.Run(ctx, func(url string) { urls <- url })
	}()
	url := <-urls
	connect := func(version string) *Connection {
		c, err := Connect(ctx, Access{URL: url, Version: version, Notef: quiet})
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(c.Close)
		return c
	}
	worker := connect("v1.0.0")
	go func() {
		ended <- worker.Work(ctx, func(context.Context, io.Reader) (Task, error) { panic("it read the order") })
	}()
	defer func() { stop(); <-ended; <-ended }()

	client, err := connect("v1.1.0").AwaitTurn(ctx, func(io.Writer) error { return nil }, time.Hour)
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	job, err := client.Launch(ctx, run.Launch{})
	for err == nil {
		if client.count(refusing) > 0 {
			client.wait = 0
		}
		_, err = job.Await(ctx)
	}
	if job.Close(); !strings.Contains(err.Error(), "the worker is gpreg v1.0.0 and the client is gpreg v1.1.0") {
		t.Errorf("got %v", err)
	}
}

func TestCheckURL(t *testing.T) {
	for text, want := range map[string]string{
		"head:4222": "nats://head:4222", "tls://[::1]:5/": "tls://[::1]:5", "a, nats://b": "nats://a,nats://b",
		"nats://secret@head": "", "http://head": "", "nats://": "", "head:port": "", "nats://head/?token=secret": "",
	} {
		if got, err := CheckURL(text); got != want || (err != nil) != (want == "") || err != nil && strings.Contains(err.Error(), text) && text != "nats://" {
			t.Errorf("%q: got %q, %v", text, got, err)
		}
	}
}

func TestOnlyLoopbackMayGoWithoutATokenAndTLS(t *testing.T) {
	for listen, isOpen := range map[string]bool{"127.0.0.1:1": true, "localhost:1": true, "[::1]:1": true, ":1": false, "[::]:1": false, "192.0.2.1:1": false, "head:1": false} {
		const token = "0123456789abcdef"
		for _, s := range []Server{{}, {Token: token}, {Certificate: "c", Key: "k"}, {Token: "short", Certificate: "c", Key: "k"}} {
			if s.Listen = listen; (s.Check() == nil) != isOpen {
				t.Errorf("%+v: got %v", s, s.Check())
			}
		}
		if err := (Server{Listen: listen, Token: token, Certificate: "c", Key: "k"}).Check(); err != nil {
			t.Errorf("%s: got %v", listen, err)
		}
	}
}
