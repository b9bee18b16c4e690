package main

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/gpreg/gpreg/cmd/gpreg/internal/cluster"
	"github.com/gpreg/gpreg/cmd/gpreg/internal/exit"
	"github.com/gpreg/gpreg/cmd/gpreg/internal/repeat"
)

type serveOptions struct {
	tokenFlag
	server cluster.Server
	setup  string
	hosts  []string
}

func newServeCommand(streams *streams) *cobra.Command {
	var o serveOptions
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the server through which workers share a search",
		Long: `Run the server of a cluster, and print its URL. Workers join it with gpreg
worker, and fit, ga and es use them with --cluster. It is NATS with JetStream.

It listens on this machine alone unless --listen says otherwise, and then it
needs a token and TLS, which --setup makes. docs/cluster.md has the rest.`,
		Example: `  gpreg serve
  gpreg serve --setup keys --host head.example.org
  gpreg serve --listen :4222 --token-file keys/token \
    --tls-cert keys/cert.pem --tls-key keys/key.pem`,
		Args:              arguments(),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, _ []string) error { return runServe(cmd.Context(), streams, &o) },
	}
	stringFlag(cmd, &o.server.Listen, "listen", "127.0.0.1:4222", "listen at `HOST:PORT`; port 0 takes a free one")
	pathFlag(cmd, &o.server.Store, "store",
		"keep jobs in `DIR`, where a restarted server finds them (default in the user's cache)")
	o.tokenFlag.register(cmd)
	pathFlag(cmd, &o.server.Certificate, "tls-cert", "serve TLS with the certificate in `FILE`")
	pathFlag(cmd, &o.server.Key, "tls-key", "read that certificate's private key from `FILE`")
	pathFlag(cmd, &o.setup, "setup", "write a token, a certificate and its key to `DIR`, show how to use them, and exit")
	listFlag(cmd, &o.hosts, "host", "make that certificate for this `NAME` or address too, besides this machine's own")
	groupFlags(cmd, flagGroup{"Flags", "listen store"},
		flagGroup{"For other machines", "setup host token-file tls-cert tls-key"})
	return cmd
}

func runServe(ctx context.Context, streams *streams, o *serveOptions) (err error) {
	if o.setup != "" {
		return o.makeCredentials(streams)
	} else if o.hosts != nil {
		return exit.Usagef("--host names the certificate that --setup makes; to choose an address, use --listen")
	}
	if o.server.Token, err = o.token(ctx, streams); err != nil {
		return err
	}
	o.server.Notef = streams.notef
	return o.server.Run(ctx, func(url string) {
		fmt.Fprintln(streams.out, url)
		streams.notef("Serving until Ctrl-C. Start workers with gpreg worker --cluster URL.")
	})
}

func (o *serveOptions) makeCredentials(streams *streams) error {
	name, _ := os.Hostname()
	hosts := append(o.hosts, cmp.Or(name, "localhost"), "localhost")
	addresses, _ := net.InterfaceAddrs()
	for _, address := range addresses {
		if network, ok := address.(*net.IPNet); ok {
			hosts = append(hosts, network.IP.String())
		}
	}
	if err := cluster.MakeCredentials(o.setup, hosts); err != nil {
		return err
	}
	path := func(file string) string { return repeat.ShellWord(filepath.Join(o.setup, file)) }
	token, certificate := path(cluster.TokenFile), path(cluster.CertificateFile)
	url := repeat.ShellWord("tls://" + net.JoinHostPort(hosts[0], "4222"))
	access := fmt.Sprintf("--cluster %s --token-file %s --tls-ca %s", url, token, certificate)
	_, err := fmt.Fprintf(streams.out, `# On this machine:
gpreg serve --listen :4222 --token-file %s --tls-cert %s --tls-key %s
# Copy the token and the certificate, but not the key, to the others. Then:
gpreg worker %s
gpreg fit data.csv %[4]s
`, token, certificate, path(cluster.KeyFile), access)
	return err
}
