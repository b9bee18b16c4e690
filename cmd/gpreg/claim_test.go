package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/gpreg/gpreg/cmd/gpreg/internal/outfile"
)

func TestEveryFlagOfAFileIsAnInputOrAnOutput(t *testing.T) {
	for _, cmd := range newRootCommand(&streams{}).Commands() {
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			value, _ := pflag.UnquoteUsage(flag)
			_, isOutput := outfile.Kinds["--"+flag.Name]
			_, isShortOutput := outfile.Kinds["-"+flag.Shorthand]
			if strings.Contains(value, "FILE") && !isOutput && !isShortOutput && !slices.Contains(inputFlags, flag.Name) {
				t.Errorf("gpreg %s --%s is in neither inputFlags nor outfile.Kinds", cmd.Name(), flag.Name)
			}
		})
	}
}
