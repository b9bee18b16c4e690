package main

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"
	"github.com/spf13/pflag"
)

// The generator is a test because only this package sees the commands, and the binary should not carry it.
var manFolder = flag.String("man", "", "keep the man pages in this `folder`, as make dist does")

func TestManPages(t *testing.T) {
	folder := cmp.Or(*manFolder, t.TempDir())
	root := newRootCommand(&streams{})
	root.Short = "Find formulas in data, and optimise by evolution"
	root.DisableAutoGenTag = true
	describeInMarkdown(root)
	if err := doc.GenManTree(root, &doc.GenManHeader{Source: "gpreg", Manual: "gpreg manual"}, folder); err != nil {
		t.Fatal(err)
	}
	for name, wanted := range map[string][]string{
		"gpreg.1":     {"gpreg-fit(1)", "gpreg-es(1)"},
		"gpreg-fit.1": {`\fB--target\fP \fICOLUMN\fP`, "(default + - * / ^", "m*f(v) + g(h)"},
	} {
		page, err := os.ReadFile(filepath.Join(folder, name))
		if err != nil {
			t.Fatal(err)
		}
		for _, text := range wanted {
			if !strings.Contains(string(page), text) {
				t.Errorf("%s lacks %q", name, text)
			}
		}
	}
}

// describeInMarkdown prepares help for cobra/doc, which reads it as Markdown. It lists the
// flags too, since cobra/doc would print --target="" for --target COLUMN.
func describeInMarkdown(cmd *cobra.Command) {
	var text strings.Builder
	for paragraph := range strings.SplitSeq(cmp.Or(cmd.Long, cmd.Short), "\n\n") {
		if isLaidOut.MatchString(paragraph) {
			fmt.Fprintf(&text, "```\n%s\n```\n\n", paragraph)
		} else {
			fmt.Fprintf(&text, "%s\n\n", escapeMarkdown(paragraph))
		}
	}
	text.WriteString("# OPTIONS\n")
	cmd.InitDefaultHelpFlag()
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		if f.Hidden {
			return
		}
		if f.Shorthand != "" {
			fmt.Fprintf(&text, "**-%s**, ", f.Shorthand)
		}
		fmt.Fprintf(&text, "**--%s**", f.Name)
		value, usage := pflag.UnquoteUsage(f)
		if value != "" {
			fmt.Fprintf(&text, " *%s*", escapeMarkdown(value))
		}
		if !isZeroDefault.MatchString(f.DefValue) {
			usage += " (default " + f.DefValue + ")"
		}
		fmt.Fprintf(&text, "\n: %s\n\n", escapeMarkdown(usage))
		f.Hidden = true
	})
	cmd.Long = text.String()
	cmd.Use = strings.TrimSuffix(cmd.Use, " [flags]") + " [flags]"
	for _, child := range cmd.Commands() {
		describeInMarkdown(child)
	}
}

var (
	isLaidOut     = regexp.MustCompile(`(?m)^[ \t]`)
	isZeroDefault = regexp.MustCompile(`^(|0|0s|false|\[\])$`)
	markup        = regexp.MustCompile("[\\\\`*_<>\\[\\]]")
)

func escapeMarkdown(text string) string { return markup.ReplaceAllString(text, `\$0`) }
