package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

func TestEveryFlagOfAFileIsAnInputOrAnOutput(t *testing.T) {
	for _, cmd := range newRootCommand(&streams{}).Commands() {
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			value, _ := pflag.UnquoteUsage(flag)
			_, isOutput := outputKinds["--"+flag.Name]
			_, isShortOutput := outputKinds["-"+flag.Shorthand]
			if strings.Contains(value, "FILE") && !isOutput && !isShortOutput && !slices.Contains(inputFlags, flag.Name) {
				t.Errorf("gpreg %s --%s is in neither inputFlags nor outputKinds", cmd.Name(), flag.Name)
			}
		})
	}
}
