package export

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/gpreg/gpreg/internal/need"
)

// bench is a folder in which a tool runs the suite.
type bench struct {
	*testing.T
	*suite
	dir string
}

func newBench(t *testing.T, tools ...string) *bench { return benchFor(t, theSuite, tools...) }

func benchFor(t *testing.T, cases func() *suite, tools ...string) *bench {
	t.Parallel()
	for _, tool := range tools {
		if _, err := exec.LookPath(tool); err != nil {
			skipMissing(t, tool)
		}
	}
	return &bench{t, cases(), t.TempDir()}
}

func skipMissing(t *testing.T, tool string) {
	need.Tool(t, fmt.Errorf("%s is not installed", tool))
}

func (b *bench) write(name, text string) {
	if err := os.WriteFile(filepath.Join(b.dir, name), []byte(text), 0o644); err != nil {
		b.Fatal(err)
	}
}

func (b *bench) read(name string) string {
	text, err := os.ReadFile(filepath.Join(b.dir, name))
	if err != nil {
		b.Fatal(err)
	}
	return string(text)
}

func (b *bench) run(program string, arguments ...string) string {
	b.Helper()
	ctx, cancel := context.WithTimeout(b.Context(), 5*time.Minute)
	defer cancel()
	var out, complaints bytes.Buffer
	cmd := exec.CommandContext(ctx, program, arguments...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = b.dir, &out, &complaints
	if err := cmd.Run(); err != nil {
		b.Fatalf("%s: %v\n%.3000s\n%s", program, err, &complaints, out.Bytes()[max(out.Len()-1500, 0):])
	}
	return out.String()
}

// check compares a word for each formula and row with Predict. Any word but a number is no value.
func (b *bench) check(codes []string, output string) {
	b.Helper()
	words, rows := strings.Fields(output), len(b.rows)
	if len(words) != len(b.want)*rows {
		b.Fatalf("got %d values, want %d", len(words), len(b.want)*rows)
	}
	worst, absent := 0.0, 0
	for i, wanted := range b.want {
		for row, want := range wanted {
			got, err := strconv.ParseFloat(words[i*rows+row], 64)
			if err != nil {
				got = math.NaN()
			}
			if !agree(got, want, 1e-9) {
				b.Errorf("%s is %s on %q, want %v:\n%.600s", b.model.Front[i].Text, words[i*rows+row], b.rows[row][:8], want, codes[i][max(len(codes[i])-600, 0):])
				break
			}
			if math.IsNaN(want) {
				absent++
			} else {
				worst = max(worst, math.Abs(got-want)/max(math.Abs(want), 1e-3))
			}
		}
	}
	b.Logf("%d formulas on %d rows, with no value in %d cases; the worst error is %.1e", len(b.want), rows, absent, worst)
}
