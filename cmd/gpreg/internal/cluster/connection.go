// Package cluster runs the islands of a search on workers, through NATS JetStream.
//
// Clients take turns. The turn is a lease in a key-value bucket, which lapses if its client dies. A job has an object
// store, for its order (the data or the problem) and its islands' checkpoints, and a work queue with a ticket for each
// island. A worker holds a ticket without acknowledging it, so the server gives a lost worker's ticket to another.
// Workers send reports as plain messages, whose body is a parcel of migrants. The client hears every report, and a
// queue group hands each report to one other worker. docs/cluster.md is the manual.
package cluster

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	heartbeat = time.Second     // how often clients and workers show that they are alive
	leaseTime = 5 * time.Second // a client or worker that is silent for this long is lost

	// longestOutage is how long a client waits for a lost server, or lost workers, to come back.
	longestOutage = 2 * time.Minute
)

// onlyTokens ends each error about logging in, since a server does not say which kind of login it wants.
const onlyTokens = " (gpreg cannot log in by user and password, nkey or credentials file)"

// Access says how to reach a server.
type Access struct {
	URL, Token string
	Authority  string // the file of a certificate to trust, in place of the system's
	Version    string // of gpreg, which a client and its workers must share

	Notef func(format string, arguments ...any)
}

// Connection outlives any number of restarts of its server.
type Connection struct {
	Access
	nats        *nats.Conn
	js          jetstream.JetStream
	bucket      jetstream.KeyValue
	turnChanged chan struct{} // signalled when the turn changes

	// usable ends, with the cause, once the server has denied something that no second try would get.
	usable context.Context
	giveUp context.CancelCauseFunc
}

// CheckURL returns a server's URL with its scheme. Its error never repeats the text, which may hold a secret.
func CheckURL(text string) (string, error) {
	if strings.Contains(text, "@") {
		return "", errors.New("--cluster has a secret in its URL, where every user of this machine can read it; " +
			"put the token in GPREG_TOKEN or --token-file" + onlyTokens)
	}
	var urls []string
	for one := range strings.SplitSeq(text, ",") {
		if one = strings.TrimSpace(one); !strings.Contains(one, "://") {
			one = "nats://" + one
		}
		u, err := url.Parse(one)
		hasHost := err == nil && (u.Scheme == "nats" || u.Scheme == "tls") && u.Hostname() != ""
		if !hasHost || strings.Trim(u.Path, "/") != "" || u.RawQuery != "" {
			return "", errors.New("--cluster must be the address of a server, as in nats://HOST:4222")
		}
		urls = append(urls, u.Scheme+"://"+u.Host)
	}
	return strings.Join(urls, ","), nil
}

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && address.IsLoopback()
}

// needsTLS is true if the user asked for it, or if a token would cross a network.
func (a Access) needsTLS() bool {
	for one := range strings.SplitSeq(a.URL, ",") {
		if u, _ := url.Parse(one); u.Scheme == "tls" || a.Token != "" && !isLoopback(u.Hostname()) {
			return true
		}
	}
	return a.Authority != ""
}

// Connect tries for a few seconds, since a server may be starting beside it. The URL must have passed CheckURL.
func Connect(ctx context.Context, access Access) (*Connection, error) {
	const trying = 3 * time.Second
	options := []nats.Option{
		nats.DisconnectErrHandler(func(c *nats.Conn, _ error) {
			if !c.IsClosed() {
				access.Notef("Lost the server at %s; waiting for it.", access.URL)
			}
		}),
		nats.ReconnectHandler(func(*nats.Conn) { access.Notef("The server is back.") }),
	}
	if access.needsTLS() {
		options = append(options, nats.Secure())
	} else if access.Token != "" { // A node that the server advertises may be on another machine.
		options = append(options, nats.IgnoreDiscoveredServers())
	}
	if access.Authority != "" {
		options = append(options, nats.RootCAs(access.Authority))
	}
	for began := time.Now(); ; {
		c, err := connect(ctx, access, options...)
		if err == nil {
			return c, nil
		} else if !errors.Is(err, nats.ErrNoServers) || time.Since(began) > trying {
			return nil, access.explain(err)
		} else if !sleep(ctx, heartbeat/10) {
			return nil, ctx.Err()
		}
	}
}

func connect(ctx context.Context, access Access, options ...nats.Option) (_ *Connection, err error) {
	c := &Connection{Access: access, turnChanged: make(chan struct{}, 1)}
	c.usable, c.giveUp = context.WithCancelCause(context.Background())
	c.nats, err = nats.Connect(access.URL, append(options,
		nats.Name("gpreg"), nats.Token(access.Token), nats.NoEcho(), nats.NoCallbacksAfterClientClose(),
		nats.MaxReconnects(-1), nats.ReconnectWait(heartbeat/4), nats.PingInterval(leaseTime),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { c.check(err) }),
	)...)
	if err != nil {
		return nil, err
	}
	ctx, cancel := c.whileUsable(ctx)
	defer cancel()
	if c.nats.MaxPayload() < leastPayload {
		err = nats.ErrMaxPayload
	} else if c.js, err = jetstream.New(c.nats); err == nil {
		c.bucket, err = c.makeBucket(ctx)
	}
	if err == nil {
		_, err = c.nats.Subscribe(turnSubject, func(*nats.Msg) { signal(c.turnChanged) })
	}
	if err != nil {
		c.Close()
		return nil, cmp.Or(context.Cause(c.usable), err)
	}
	return c, nil
}

// check gives the connection up if the error would only recur.
func (c *Connection) check(err error) {
	if isAny(err, nats.ErrPermissionViolation, nats.ErrMaxSubscriptionsExceeded, nats.ErrMaxPayload) {
		c.giveUp(err)
	}
}

func isAny(err error, targets ...error) bool {
	return slices.ContainsFunc(targets, func(target error) bool { return errors.Is(err, target) })
}

// whileUsable cuts requests short when the connection is given up, since the server never answers a denied request.
func (c *Connection) whileUsable(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	stop := context.AfterFunc(c.usable, cancel)
	return ctx, func() { stop(); cancel() }
}

func (a Access) explain(err error) error {
	server := func(format string, arguments ...any) error {
		return fmt.Errorf("the server at %s %s", a.URL, fmt.Sprintf(format, arguments...))
	}
	switch {
	case errors.Is(err, context.Canceled):
		return err
	case errors.Is(err, nats.ErrAuthorization) && a.Token == "":
		return server("needs a token; put it in GPREG_TOKEN, or name its file with --token-file%s", onlyTokens)
	case errors.Is(err, nats.ErrAuthorization):
		return server("refuses the token; use the one that it was started with%s", onlyTokens)
	case errors.Is(err, nats.ErrPermissionViolation):
		denied := strings.TrimPrefix(err.Error(), nats.ErrPermissionViolation.Error()+": ")
		return server("refuses a permission (%s); grant those that docs/cluster.md lists", denied)
	case errors.Is(err, nats.ErrMaxSubscriptionsExceeded):
		return server("allows too few subscriptions; raise its max_subscriptions")
	case errors.Is(err, nats.ErrMaxPayload):
		return server("has too small a max_payload; raise it to NATS's default of 1 MB")
	case errors.Is(err, nats.ErrSecureConnWanted):
		return server("has no TLS, which a token needs on a network, as do tls:// and --tls-ca; " +
			"give it a certificate, as gpreg serve --setup does")
	case errors.As(err, new(*tls.CertificateVerificationError)):
		return fmt.Errorf("cannot trust the server at %s (%w); "+
			"name its cert.pem with --tls-ca, and use a host name that the certificate has", a.URL, err)
	case isAny(err, jetstream.ErrJetStreamNotEnabled, jetstream.ErrJetStreamNotEnabledForAccount, nats.ErrNoResponders):
		return server("has no JetStream; enable that, or use gpreg serve")
	case errors.Is(err, nats.ErrNoServers):
		return fmt.Errorf("no server answers at %s; check the address, and start one with gpreg serve", a.URL)
	}
	return fmt.Errorf("cannot use the server at %s: %w; check the address, and that gpreg serve is running there", a.URL, err)
}

// closed returns why the connection has been given up, as it is when a new server refuses the token, or nil.
func (c *Connection) closed() error {
	if cause := context.Cause(c.usable); cause != nil {
		return c.explain(cause)
	} else if !c.nats.IsClosed() {
		return nil
	}
	return c.explain(cmp.Or(c.nats.LastError(), nats.ErrConnectionClosed))
}

func (c *Connection) outage() error {
	return fmt.Errorf("the server at %s has gone; start it again, and go on from any --checkpoint", c.URL)
}

// Close sends any buffered messages, and disconnects.
func (c *Connection) Close() { c.nats.Close() }

// withTimeout bounds a request that is repeated anyway, or that must not hold up an ending.
func withTimeout[T any](ctx context.Context, request func(context.Context) (T, error)) (T, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*heartbeat)
	defer cancel()
	return request(ctx)
}

func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

func sleep(ctx context.Context, d time.Duration) bool { return await(ctx, nil, d) }

// await waits for a signal, for d at most. It reports whether ctx is still alive.
func await(ctx context.Context, signalled chan struct{}, d time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-signalled:
	case <-time.After(d):
	}
	return ctx.Err() == nil
}
