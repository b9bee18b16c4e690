package main

import (
	"bytes"
	"errors"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gpreg/gpreg/internal/need"
)

const repository = "../.."

// block is a fenced block of a Markdown page.
type block struct{ language, text string }

var fenced = regexp.MustCompile("(?ms)^ *```(\\w*)\n(.*?)^ *```$")

func readPage(t *testing.T, page string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(repository, page))
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

func blocksOf(t *testing.T, page string) (blocks []block) {
	t.Helper()
	for _, match := range fenced.FindAllStringSubmatch(readPage(t, page), -1) {
		blocks = append(blocks, block{match[1], match[2]})
	}
	return blocks
}

// parseOnly checks a command line as far as can be done without running it.
func parseOnly(args []string) error {
	cmd, rest, err := newRootCommand(&streams{}).Find(args)
	if err != nil {
		return err
	}
	cmd.InitDefaultHelpFlag()
	if err := cmd.ParseFlags(rest); err != nil || cmd.Flags().Changed("help") {
		return err
	}
	return errors.Join(cmd.ValidateArgs(cmd.Flags().Args()), cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
}

func TestDocsCommandsParse(t *testing.T) {
	count := 0
	for _, pattern := range []string{"README.md", "docs/*.md", "examples/*.md", "examples/*/*.md"} {
		paths, _ := filepath.Glob(filepath.Join(repository, pattern))
		for _, path := range paths {
			page, _ := filepath.Rel(repository, path)
			for _, block := range blocksOf(t, page) {
				if !slices.Contains([]string{"", "sh", "bash", "shell", "console", "ini"}, block.language) {
					continue
				}
				for _, args := range gpregCommands(block.text) {
					count++
					if err := parseOnly(args); err != nil {
						t.Errorf("%s: gpreg %q: %v", page, args, err)
					}
				}
			}
		}
	}
	if count < 80 {
		t.Errorf("found only %d commands", count)
	}
}

// That page's advice is in its tables, where a flag is one of fit's, with a sample value.
func TestDocsMigrationFlagsParse(t *testing.T) {
	spans := regexp.MustCompile("`((?:-|gpreg export )[^`\n]+)`").FindAllStringSubmatch(readPage(t, "docs/migrating.md"), -1)
	if len(spans) == 0 {
		t.Fatal("found no flags")
	}
	for _, span := range spans {
		line := span[1]
		if strings.HasPrefix(line, "--pick") {
			line = "gpreg export model.json " + line
		} else if strings.HasPrefix(line, "-") {
			line = "gpreg fit data.csv " + line
		}
		if err := parseOnly(gpregCommands(line)[0]); err != nil {
			t.Errorf("%s: %v", line, err)
		}
	}
}

func TestDocsQuickStartRuns(t *testing.T) { follow(t, blocksOf(t, "README.md")[:2]) }

func TestDocsTutorialRuns(t *testing.T) { follow(t, blocksOf(t, "docs/tutorial.md")) }

func TestDocsLibraryProgramRuns(t *testing.T) {
	need.Program(t, "go")
	blocks := blocksOf(t, "docs/install.md")
	program := blocks[slices.IndexFunc(blocks, func(b block) bool { return b.language == "go" })]
	path := filepath.Join(t.TempDir(), "main.go")
	if err := os.WriteFile(path, []byte(program.text), 0o600); err != nil {
		t.Fatal(err)
	}
	output, err := exec.CommandContext(t.Context(), "go", "run", path).CombinedOutput()
	if err != nil || !strings.Contains(readPage(t, "docs/install.md"), "It prints `"+strings.TrimSpace(string(output))+"`") {
		t.Errorf("got %s, %v", output, err)
	}
}

// follow runs blocks of commands as on a terminal, and checks each against the block of output after it.
func follow(t *testing.T, blocks []block) {
	folder := t.TempDir()
	if err := os.CopyFS(filepath.Join(folder, "examples"), os.DirFS(filepath.Join(repository, "examples"))); err != nil {
		t.Fatal(err)
	}
	t.Chdir(folder)
	if len(blocks) == 0 {
		t.Fatal("found no blocks")
	}
	for pair := range slices.Chunk(blocks, 2) {
		if len(pair) < 2 || pair[0].language != "sh" || pair[1].language != "" {
			t.Fatalf("want an sh block and then its output, but got %q", pair)
		}
		var stdout, stderr bytes.Buffer
		for _, args := range gpregCommands(pair[0].text) {
			if args[0] == "fit" {
				// These come first, so that the page's own flags win.
				args = slices.Insert(args, 1, "--seed=1", "--device=cpu")
			}
			if code := execute(t.Context(), &streams{out: &stdout, err: &stderr, outIsTerminal: true, outWidth: 120}, args); code != 0 {
				t.Fatalf("gpreg %q: exit status %d: %s", args, code, &stderr)
			}
		}
		if !shows(pair[1].text, stdout.String()) {
			t.Errorf("%sis shown to print:\n%sbut printed:\n%s", pair[0].text, pair[1].text, &stdout)
		}
	}
}

// shows reports whether a page's text is true to some output. A line of ... stands for any lines.
func shows(text, output string) bool { return linesMatch(stableLines(text), stableLines(output)) }

// stableLines splits lines into words. It drops a front's unmarked rows, which vary with the processor's rounding.
func stableLines(text string) (lines [][]string) {
	inFront := false
	for line := range strings.Lines(text) {
		words := strings.Fields(strings.ReplaceAll(line, ",", " , "))
		if len(words) == 0 {
			inFront = false
		} else if !inFront || slices.Contains(words, "*") {
			lines = append(lines, words)
			inFront = inFront || words[0] == "size" && slices.Contains(words, "best")
		}
	}
	return lines
}

func linesMatch(shown, printed [][]string) bool {
	switch {
	case len(shown) == 0:
		return len(printed) == 0
	case slices.Equal(shown[0], []string{"..."}):
		return linesMatch(shown[1:], printed) || len(printed) > 0 && linesMatch(shown, printed[1:])
	}
	return len(printed) > 0 && slices.EqualFunc(shown[0], printed[0], sameWord) && linesMatch(shown[1:], printed[1:])
}

// sameWord forgives a number its last digits, which fused multiply-adds change.
func sameWord(shown, printed string) bool {
	a, b := numberOr(shown, math.NaN()), numberOr(printed, math.NaN())
	return shown == printed || math.Abs(a-b) <= 1e-9*math.Abs(a)
}

func TestDocsChecksCatchMistakes(t *testing.T) {
	for _, line := range []string{
		"gpreg fti data.csv", "gpreg fit", "gpreg fit a.csv b.csv", "gpreg fit data.csv --tagret y",
		"gpreg fit data.csv \\\n  --time soon", "cat a.csv | bin/gpreg fit - --ops '+,sine'", "gpreg export m.json --to cobol > m.cob",
	} {
		if parseOnly(gpregCommands(line)[0]) == nil {
			t.Errorf("%q passes", line)
		}
	}
	const output = "size rmse best formula\n1 2.5  4.2\n3 0.1 * 2*x\n\n* y = 2*x\n"
	if !shows(strings.Replace(output, "4.2", "4.3", 1), output) || !shows("...\n* y = 2*x\n", output) {
		t.Error("true output fails")
	}
	for _, text := range []string{
		"", "* y = 2*x\n", "...\n* y = 3*x\n", output + "more\n", strings.Replace(output, "0.1", "0.11", 1), strings.Replace(output, " * ", " ", 1),
	} {
		if shows(text, output) {
			t.Errorf("%q passes", text)
		}
	}
}
