//go:build unix

package main

import (
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
)

// serveDenying starts a user's own NATS, on which nobody may publish to a subject.
func (b *testbed) serveDenying(subject string) *testbed {
	user := &server.User{Username: "guest", Permissions: &server.Permissions{Publish: &server.SubjectPermission{Deny: []string{subject}}}}
	s, err := server.NewServer(&server.Options{
		Host: "127.0.0.1", Port: server.RANDOM_PORT, NoSigs: true, JetStream: true, StoreDir: b.t.TempDir(),
		Users: []*server.User{user}, NoAuthUser: user.Username,
	})
	check(b.t, err)
	s.Start()
	b.t.Cleanup(func() { s.Shutdown(); s.WaitForShutdown() })
	eventually(b.t, "the server starts", func() bool { return s.ReadyForConnections(time.Second) })
	b.url = s.ClientURL()
	return b
}

func TestClusterThatDidNoWorkFails(t *testing.T) {
	allFail := func(b *testbed, flags, cause string) {
		b.write("table.csv", "x,y\n1,2\n2,7\n3,1\n4,8\n")
		for _, search := range []string{"fit table.csv", "ga --problem onemax", "es --problem sphere"} {
			client := b.client(search + " " + flags)
			if client.exits(1, cause); client.out.String() != "" {
				b.t.Errorf("%s printed %s", search, client.out.String())
			}
		}
	}
	sideBySide(t, map[string]func(*testbed){
		"time ends before the launch": func(b *testbed) {
			b.serve().worker()
			allFail(b, "--time 1us", "no search ran")
		},
		"client is denied": func(b *testbed) {
			allFail(b.serveDenying("$JS.API.STREAM.INFO.>"), "", `Permissions Violation for Publish to "$JS.API.STREAM.INFO.`)
		},
		"worker is denied": func(b *testbed) {
			worker := b.serveDenying("$JS.API.CONSUMER.MSG.NEXT.>").worker()
			b.client("ga --problem onemax --cluster-wait 1h")
			worker.exits(1, "refuses a permission")
		},
	})
}
