package main

import (
	"cmp"
	"context"
	"crypto/x509"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gpreg/gpreg/cmd/gpreg/internal/cluster"
)

const tokenVariable = "GPREG_TOKEN"

// tokenFlag says where a cluster's token is. No flag takes the token itself, since process lists would show it.
type tokenFlag struct{ tokenFile string }

func (f *tokenFlag) register(cmd *cobra.Command) {
	pathFlag(cmd, &f.tokenFile, "token-file", "read the cluster's token from `FILE` (default $"+tokenVariable+")")
}

// token takes the variable out of the environment, which users' programs inherit and may print.
func (f *tokenFlag) token(ctx context.Context, streams *streams) (string, error) {
	token := os.Getenv(tokenVariable)
	if err := os.Unsetenv(tokenVariable); err != nil || f.tokenFile == "" {
		return strings.TrimSpace(token), err
	}
	content, _, err := streams.readAll(ctx, f.tokenFile)
	if words := strings.Fields(strings.TrimPrefix(string(content), "\ufeff")); err == nil && len(words) == 1 {
		return words[0], nil
	}
	return "", cmp.Or(err, fmt.Errorf("%s must hold a token, as one word and nothing else; gpreg serve --setup DIR makes one", f.tokenFile))
}

// accessFlags are the way to a cluster's server.
type accessFlags struct {
	tokenFlag
	url, authority string
}

func (f *accessFlags) register(cmd *cobra.Command, usage string) {
	textFlag(cmd, "cluster", usage, func(text string) error { f.url = text; return nil })
	f.tokenFlag.register(cmd)
	pathFlag(cmd, &f.authority, "tls-ca", "trust the server whose certificate is, or is signed by, the one in `FILE`")
}

func (f *accessFlags) connect(ctx context.Context, streams *streams, notef func(string, ...any)) (*cluster.Connection, error) {
	url, err := cluster.CheckURL(f.url)
	if err != nil {
		return nil, usageError{err}
	}
	token, err := f.token(ctx, streams)
	if err != nil {
		return nil, err
	}
	if f.authority != "" {
		if content, _, err := streams.readAll(ctx, f.authority); err != nil || !x509.NewCertPool().AppendCertsFromPEM(content) {
			return nil, cmp.Or(err, fmt.Errorf("%s holds no certificate; give --tls-ca the server's %s", f.authority, cluster.CertificateFile))
		}
	}
	identity, err := thisBuild().identity(os.Executable)
	if err != nil {
		return nil, fmt.Errorf("cannot tell which build of gpreg this is: %w; build it in a clone with no changes", err)
	}
	return cluster.Connect(ctx, cluster.Access{URL: url, Token: token, Authority: f.authority, Version: identity, Notef: notef})
}
