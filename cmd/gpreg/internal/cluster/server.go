package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"

	"github.com/gofrs/flock"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"github.com/gpreg/gpreg/cmd/gpreg/internal/exit"
)

// Server is the settings of an embedded NATS server.
type Server struct {
	Listen, Store, Token string
	Certificate, Key     string // files, for TLS

	Notef func(format string, arguments ...any)
}

// shortestToken is the least length of the token of a server that others can reach.
const shortestToken = 16

func (s Server) address() (host string, port int, err error) {
	host, portText, err := net.SplitHostPort(s.Listen)
	number, portErr := strconv.ParseUint(portText, 10, 16)
	if err != nil || portErr != nil {
		return "", 0, fmt.Errorf("--listen %.60q is not an address; write HOST:PORT, as in 127.0.0.1:4222", s.Listen)
	}
	return cmp.Or(host, "0.0.0.0"), int(number), nil
}

// Check returns any fault in the settings. A server that other machines can reach needs a token and TLS.
func (s Server) Check() error {
	host, _, err := s.address()
	switch {
	case err != nil:
		return err
	case (s.Certificate == "") != (s.Key == ""):
		return errors.New("--tls-cert and --tls-key go together; give both")
	case !isLoopback(host) && (s.Token == "" || s.Certificate == ""):
		return fmt.Errorf("other machines can reach %s, so it needs a token and TLS; "+
			"gpreg serve --setup DIR makes them, and shows the commands", s.Listen)
	case !isLoopback(host) && len(s.Token) < shortestToken:
		return fmt.Errorf("the token is short enough to guess; "+
			"use %d characters or more, as gpreg serve --setup DIR does", shortestToken)
	}
	return nil
}

// Run serves until ctx ends. It calls onReady with its URL.
func (s Server) Run(ctx context.Context, onReady func(url string)) (err error) {
	if err := s.Check(); err != nil {
		return exit.Usage(err)
	}
	options := &server.Options{JetStream: true, StoreDir: s.Store, Authorization: s.Token, NoSigs: true}
	options.Host, options.Port, _ = s.address()
	if options.StoreDir == "" && options.Port == 0 { // No worker could find a random port again after a restart.
		options.StoreDir, err = os.MkdirTemp("", "gpreg-store")
		defer os.RemoveAll(options.StoreDir)
	} else if options.StoreDir == "" {
		options.StoreDir, err = os.UserCacheDir()
		options.StoreDir = filepath.Join(options.StoreDir, "gpreg", fmt.Sprint("store-", options.Port))
	}
	if err == nil {
		err = os.MkdirAll(options.StoreDir, 0o700)
	}
	if err != nil {
		return fmt.Errorf("cannot keep jobs: %w; name a folder with --store", err)
	}
	// NATS's own words for a port that is taken name no remedy.
	probe, err := net.Listen("tcp", net.JoinHostPort(options.Host, strconv.Itoa(options.Port)))
	if err != nil {
		return fmt.Errorf("%w; choose another --listen, or stop what is there", err)
	}
	probe.Close()
	if options.Port == 0 {
		options.Port = server.RANDOM_PORT
	}
	lock := flock.New(filepath.Join(options.StoreDir, "lock"))
	if isMine, err := lock.TryLock(); !isMine && err == nil { // Some shared file systems have no locks.
		return fmt.Errorf("another server keeps its jobs in %s; stop it, or choose another --store", options.StoreDir)
	}
	defer lock.Close()
	if s.Certificate != "" {
		options.TLSConfig, err = server.GenTLSConfig(&server.TLSConfigOpts{CertFile: s.Certificate, KeyFile: s.Key})
		if err != nil {
			return fmt.Errorf("--tls-cert and --tls-key: %w; gpreg serve --setup DIR makes a pair", err)
		}
	}
	return s.run(ctx, options, onReady)
}

func (s Server) run(ctx context.Context, options *server.Options, onReady func(url string)) error {
	nat, err := server.NewServer(options)
	if err != nil {
		return err
	}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	nat.SetLogger(serverLog{s.Notef, fail}, false, false)
	defer nat.WaitForShutdown()
	defer nat.Shutdown()
	for nat.Start(); ctx.Err() == nil && !nat.ReadyForConnections(heartbeat/10); {
	}
	if ctx.Err() == nil {
		own, err := connect(ctx, Access{Token: s.Token}, nats.InProcessServer(nat))
		if err != nil {
			return fmt.Errorf("the server cannot use its store in %s: %w; make room, or choose another --store",
				options.StoreDir, err)
		}
		defer own.Close()
		onReady(nat.ClientURL())
		own.sweep(ctx)
	}
	if failure, ok := errors.AsType[serverFailure](context.Cause(ctx)); ok {
		return failure
	}
	return nil
}

type serverFailure struct{ error }

// serverLog passes on only what went wrong. NATS's traces would show tokens and data.
type serverLog struct {
	notef func(format string, arguments ...any)
	fail  context.CancelCauseFunc
}

func (serverLog) Noticef(string, ...any)                   {}
func (serverLog) Debugf(string, ...any)                    {}
func (serverLog) Tracef(string, ...any)                    {}
func (serverLog) Warnf(string, ...any)                     {}
func (l serverLog) Errorf(format string, arguments ...any) { l.notef(format, arguments...) }

func (l serverLog) Fatalf(format string, arguments ...any) {
	l.fail(serverFailure{fmt.Errorf("the server failed: %s; check --listen and --store", fmt.Sprintf(format, arguments...))})
}
