package cluster

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/gpreg/gpreg/internal/need"
	"github.com/gpreg/gpreg/internal/run"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// eventually has a limit only so that a failure says what was awaited.
func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for began := time.Now(); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Since(began) > time.Minute {
			t.Fatalf("waited in vain until %s", what)
		}
	}
}

func wantError(t *testing.T, err error, cause string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), cause) {
		t.Errorf("got %v, want %q", err, cause)
	}
}

// ownServer starts NATS on loopback, as a user might have set it up.
func ownServer(t *testing.T, options *server.Options) *server.Server {
	options.Host, options.Port, options.NoSigs, options.JetStream, options.StoreDir = "127.0.0.1", server.RANDOM_PORT, true, true, t.TempDir()
	s := must(server.NewServer(options))
	s.Start()
	t.Cleanup(func() { s.Shutdown(); s.WaitForShutdown() })
	eventually(t, "the server listens", func() bool { return s.Addr() != nil })
	return s
}

func dial(t *testing.T, url, token string) (*Connection, error) {
	c, err := Connect(t.Context(), Access{URL: url, Token: token, Notef: func(string, ...any) {}})
	if err == nil {
		t.Cleanup(c.Close)
	}
	return c, err
}

// work runs islands that report one generation, with some bytes as their best individual. It refuses a changed order.
func work(t *testing.T, c *Connection, order, best []byte) (wait func() error) {
	wait = sync.OnceValue(func() error {
		return c.Work(t.Context(), func(_ context.Context, from io.Reader) (Task, error) {
			if got, err := io.ReadAll(from); !bytes.Equal(got, order) {
				return nil, fmt.Errorf("the order differs: %v", err)
			}
			return func(ctx context.Context, island Island) error {
				found := individual(best)
				if island.Journal.Resume != nil {
					found = island.Journal.Resume
				}
				if err := run.IslandOf(ctx).Trade(ctx, found, run.Status{Generations: 1, Evaluations: 1}); err != nil {
					return err
				}
				<-ctx.Done()
				return nil
			}, nil
		})
	})
	go wait()
	t.Cleanup(func() { _ = wait() })
	return wait
}

type individual []byte

func (i individual) Emigrants(limit int, _ bool) ([]byte, error) { return run.Pack([][]byte{i}, limit) }
func (individual) Accept(context.Context, [][]byte) (int, error) { return 0, nil }

func launch(t *testing.T, c *Connection, order []byte, islands ...run.IslandState) (*job, error) {
	client, err := c.AwaitTurn(t.Context(), func(w io.Writer) error {
		_, err := w.Write(order)
		return err
	}, time.Hour)
	if err != nil {
		return nil, err
	}
	t.Cleanup(client.Close)
	j, err := client.Launch(t.Context(), run.Launch{Islands: islands})
	if err != nil {
		return nil, err
	}
	t.Cleanup(j.Close)
	return j.(*job), nil
}

// outcome waits for the first individual, or for why none will come.
func outcome(t *testing.T, j *job) (best []byte, err error) {
	eventually(t, "a worker reports", func() bool {
		if j.Summary().Refusers > 0 {
			j.wait = 0
		}
		_, err = j.Await(t.Context())
		if all, _ := run.Unpack(j.Parcels(), func([]byte) bool { return true }); all != nil {
			best = all[0]
		}
		return err != nil || best != nil
	})
	return best, err
}

func randomBytes(n int) []byte {
	data := make([]byte, n)
	rand.Read(data)
	return data
}

type slowReader struct{ io.Reader }

// Read passes about 2 MB a second.
func (r slowReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	time.Sleep(time.Duration(n) * 500 * time.Nanosecond)
	return n, err
}

// slowly connects through a slow link. The library's time limit of 5 s shrinks too, to less than a megabyte takes.
func slowly(t *testing.T, s *server.Server) *Connection {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { listener.Close() })
	pass := func(to, from net.Conn) { _, _ = io.Copy(to, slowReader{from}); to.Close() }
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			if far, err := net.Dial("tcp", s.Addr().String()); err == nil {
				go pass(near, far)
				go pass(far, near)
			}
		}
	}()
	c := must(dial(t, "nats://"+listener.Addr().String(), ""))
	c.js = must(jetstream.New(c.nats, jetstream.WithDefaultTimeout(250*time.Millisecond)))
	return c
}

func TestSlowDownloadEndsInWork(t *testing.T) {
	need.Time(t)
	t.Parallel()
	s, order, saved := ownServer(t, &server.Options{}), randomBytes(1_000_000), randomBytes(800_000)
	j := must(launch(t, must(dial(t, s.ClientURL(), "")), order, run.IslandState{Checkpoint: saved}))
	wantError(t, j.Idle(), "has no workers")
	work(t, slowly(t, s), order, nil)
	if best, err := outcome(t, j); err != nil || !bytes.Equal(best, saved) || j.Idle() != nil {
		t.Errorf("got %d bytes, %v and %v", len(best), err, j.Idle())
	}
}

func TestIdleClusterSaysHowFarItCame(t *testing.T) {
	t.Parallel()
	j := must(launch(t, must(dial(t, ownServer(t, &server.Options{}).ClientURL(), "")), nil))
	for _, step := range []struct {
		said report
		want string
	}{
		{report{Phase: preparing}, "still fetching the job"},
		{report{Phase: working}, "before any worker had finished a generation"},
		{report{Phase: working, Evaluations: 7}, "before any worker had finished a generation"},
	} {
		j.hear(step.said, nil)
		wantError(t, j.Idle(), step.want)
	}
}

// limiting gives the holder of the token "limited" only some permissions.
type limiting server.Permissions

func (l limiting) Check(c server.ClientAuthentication) bool {
	if c.GetOpts().Token == "limited" {
		c.RegisterUser(&server.User{Permissions: (*server.Permissions)(&l)})
	}
	return true
}

func denial(t *testing.T, denied string) (url, cause string) {
	verb, subject, _ := strings.Cut(denied, " ")
	permissions := limiting{Publish: &server.SubjectPermission{Deny: []string{subject}}}
	if verb == "Subscription" {
		permissions = limiting{Subscribe: permissions.Publish}
	}
	return ownServer(t, &server.Options{CustomClientAuthentication: permissions}).ClientURL(), "Permissions Violation for " + verb
}

func TestPermissionsOfTheManualAreEnough(t *testing.T) {
	t.Parallel()
	url := ownServer(t, &server.Options{CustomClientAuthentication: limiting{
		Publish:   &server.SubjectPermission{Allow: []string{"gpreg.>", "$KV.gpreg.>", "$O.>", "$JS.>"}},
		Subscribe: &server.SubjectPermission{Allow: []string{"gpreg.>", "_INBOX.>"}},
	}}).ClientURL()
	work(t, must(dial(t, url, "limited")), []byte("order"), nil)
	j := must(launch(t, must(dial(t, url, "limited")), []byte("order"), run.IslandState{Checkpoint: []byte("saved")}))
	if best, err := outcome(t, j); string(best) != "saved" || len(j.States()) != 1 || j.closed() != nil {
		t.Errorf("got %q, %v and %v", best, err, j.closed())
	}
}

func TestClientNamesARefusedPermission(t *testing.T) {
	t.Parallel()
	for _, denied := range []string{
		"Publish $JS.API.>", "Publish $KV.>", "Publish $O.>", "Publish gpreg.*.tickets", "Publish $JS.API.CONSUMER.CREATE.*.workers",
		"Subscription _INBOX.>", "Subscription gpreg.turn", "Subscription gpreg.*.reports",
	} {
		t.Run(denied, func(t *testing.T) {
			url, cause := denial(t, denied)
			work(t, must(dial(t, url, "")), nil, []byte("best"))
			c, err := dial(t, url, "limited")
			var j *job
			if err == nil {
				j, err = launch(t, c, nil)
			}
			if err == nil {
				_, err = outcome(t, j)
			}
			wantError(t, err, cause)
		})
	}
}

func TestWorkerNamesARefusedPermission(t *testing.T) {
	t.Parallel()
	const reports = "Publish gpreg.*.reports"
	for _, denied := range []string{reports, "Publish $JS.API.CONSUMER.INFO.>", "Publish $JS.API.CONSUMER.MSG.NEXT.>", "Subscription gpreg.*.reports"} {
		t.Run(denied, func(t *testing.T) {
			url, cause := denial(t, denied)
			j := must(launch(t, must(dial(t, url, "")), nil))
			wantError(t, work(t, must(dial(t, url, "limited")), nil, nil)(), cause)
			if denied == reports {
				wantError(t, j.Idle(), "has no workers")
			} else {
				eventually(t, "the client hears why", func() bool { return strings.Contains(j.Summary().Causes, cause) })
			}
		})
	}
}

func TestSmallMaxPayload(t *testing.T) {
	t.Parallel()
	_, err := dial(t, ownServer(t, &server.Options{MaxPayload: 4096}).ClientURL(), "")
	wantError(t, err, "max_payload")
	for size, fits := range map[int]bool{20_000: true, 40_000: false} {
		url, order, sent := ownServer(t, &server.Options{MaxPayload: leastPayload}).ClientURL(), randomBytes(200_000), randomBytes(size)
		work(t, must(dial(t, url, "")), order, sent)
		if best, err := outcome(t, must(launch(t, must(dial(t, url, "")), order))); !fits {
			wantError(t, err, "max_payload")
		} else if !bytes.Equal(best, sent) {
			t.Errorf("got %d bytes, and %v", len(best), err)
		}
	}
}

func TestLoginByPasswordIsNamed(t *testing.T) {
	url := ownServer(t, &server.Options{Username: "ada", Password: "lovelace"}).ClientURL()
	for _, token := range []string{"", "lovelace"} {
		_, err := dial(t, url, token)
		wantError(t, err, "user and password")
	}
	_, err := CheckURL("ada:lovelace@localhost")
	wantError(t, err, "user and password")
}

func TestServerOfSeveralNodes(t *testing.T) {
	t.Parallel()
	const count = 3
	var routes []string
	for range count { // JetStream wants its routes before any node has started.
		probe := must(net.Listen("tcp", "127.0.0.1:0"))
		routes = append(routes, "nats://"+probe.Addr().String())
		probe.Close()
	}
	urls, nodes := server.RoutesFromStr(strings.Join(routes, ",")), []*server.Server(nil)
	for i, url := range urls {
		address := must(net.ResolveTCPAddr("tcp", url.Host))
		nodes = append(nodes, ownServer(t, &server.Options{
			ServerName: fmt.Sprint("node", i), Routes: urls, Cluster: server.ClusterOpts{Name: "own", Host: "127.0.0.1", Port: address.Port},
		}))
	}
	eventually(t, "the nodes have a leader", func() bool {
		return slices.ContainsFunc(nodes, func(s *server.Server) bool { return len(s.JetStreamClusterPeers()) == count })
	})
	open, secret := must(dial(t, nodes[0].ClientURL(), "")), must(dial(t, nodes[1].ClientURL(), "token"))
	work(t, secret, []byte("order"), []byte("best"))
	if best, err := outcome(t, must(launch(t, open, []byte("order")))); string(best) != "best" {
		t.Errorf("got %q, %v", best, err)
	}
	var replicas []int
	for stream := range open.js.ListStreams(t.Context()).Info() {
		replicas = append(replicas, stream.Config.Replicas)
	}
	if !slices.Equal(replicas, []int{count, count, count}) {
		t.Errorf("the bucket, the queue and the objects have %v replicas", replicas)
	}
	if len(open.nats.Servers()) != count || len(secret.nats.Servers()) != 1 {
		t.Errorf("it would reconnect to %v, and with a token but no TLS to %v", open.nats.Servers(), secret.nats.Servers())
	}
}
