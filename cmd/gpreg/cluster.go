package main

import (
	"cmp"
	"context"
	"crypto/x509"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/gpreg/gpreg/cmd/gpreg/internal/cluster"
	"github.com/gpreg/gpreg/cmd/gpreg/internal/exit"
	"github.com/gpreg/gpreg/cmd/gpreg/internal/infile"
	"github.com/gpreg/gpreg/cmd/gpreg/internal/progress"
	"github.com/gpreg/gpreg/cmd/gpreg/internal/remote"
)

const tokenVariable = "GPREG_TOKEN"

// tokenFlag says where a cluster's token is. No flag takes the token itself, since process lists would show it.
type tokenFlag struct{ tokenFile string }

func (f *tokenFlag) register(cmd *cobra.Command) {
	pathFlag(cmd, &f.tokenFile, "token-file", "read the cluster's token from `FILE` (default $"+tokenVariable+")")
}

// token returns the token. It takes the variable out of the environment, which users' programs inherit and may print.
func (f *tokenFlag) token(ctx context.Context, streams *streams) (string, error) {
	token := os.Getenv(tokenVariable)
	if err := os.Unsetenv(tokenVariable); err != nil || f.tokenFile == "" {
		return strings.TrimSpace(token), err
	}
	content, err := infile.Opener(streams.open).ReadAll(ctx, f.tokenFile)
	if err != nil {
		return "", err
	}
	if words := strings.Fields(strings.TrimPrefix(string(content), "\ufeff")); len(words) == 1 {
		return words[0], nil
	}
	return "", fmt.Errorf("%s must hold a token, as one word and nothing else; gpreg serve --setup DIR makes one", f.tokenFile)
}

// accessFlags say how to reach a cluster's server.
type accessFlags struct {
	tokenFlag
	url, authority string
}

func (f *accessFlags) register(cmd *cobra.Command, usage string) {
	textFlag(cmd, "cluster", usage, storing(&f.url))
	f.tokenFlag.register(cmd)
	pathFlag(cmd, &f.authority, "tls-ca", "trust the server whose certificate is, or is signed by, the one in `FILE`")
}

func (f *accessFlags) connect(ctx context.Context, streams *streams, notef func(string, ...any)) (*cluster.Connection, error) {
	url, err := cluster.CheckURL(f.url)
	if err != nil {
		return nil, exit.Usage(err)
	}
	token, err := f.token(ctx, streams)
	if err != nil {
		return nil, err
	}
	if f.authority != "" {
		if content, err := infile.Opener(streams.open).ReadAll(ctx, f.authority); err != nil {
			return nil, err
		} else if !x509.NewCertPool().AppendCertsFromPEM(content) {
			return nil, fmt.Errorf("%s holds no certificate; give --tls-ca the server's %s", f.authority, cluster.CertificateFile)
		}
	}
	identity, err := thisBuild().identity(os.Executable)
	if err != nil {
		return nil, fmt.Errorf("cannot tell which build of gpreg this is: %w; build it in a clone with no changes", err)
	}
	return cluster.Connect(ctx, cluster.Access{URL: url, Token: token, Authority: f.authority, Version: identity, Notef: notef})
}

// clusterFlags send a search to workers.
type clusterFlags struct {
	accessFlags
	wait time.Duration
}

var clusterGroup = flagGroup{"Several machines", "cluster cluster-wait token-file tls-ca"}

const usualWait = 5 * time.Second

func (f *clusterFlags) register(cmd *cobra.Command) {
	f.accessFlags.register(cmd, "run the search on the workers of the server at `URL`")
	timeFlag(cmd, &f.wait, "cluster-wait", fmt.Sprintf("wait this `TIME` for the first worker (default %s)", usualWait))
}

// connect returns nil without --cluster. It is called before the data is read, so that a wrong address costs no wait.
func (f *searchFlags) connect(ctx context.Context, streams *streams, line *progress.Line) (*remote.Search, error) {
	switch c := &f.cluster; {
	case c.url == "" && (c.wait != 0 || c.tokenFile != "" || c.authority != ""):
		return nil, exit.Usagef("--cluster-wait, --token-file and --tls-ca would have no effect; " +
			"add --cluster URL, or leave them out")
	case c.url == "":
		return nil, nil
	case f.device != "" && f.device != "auto":
		return nil, exit.Usagef("with --cluster, each worker uses the device that it was started with; " +
			"give --device to gpreg worker instead")
	}
	connection, err := f.cluster.connect(ctx, streams, func(format string, arguments ...any) {
		if !f.quiet {
			fmt.Fprintf(line, format+"\n", arguments...)
		}
	})
	if err != nil {
		return nil, err
	}
	return &remote.Search{Connection: connection, Wait: cmp.Or(f.cluster.wait, usualWait)}, nil
}
