//go:build linux

package main

import (
	"bufio"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// These benchmarks run whole commands, so one iteration is enough: go test ./cmd/gpreg -run - -bench Limit -benchtime 1x

// writeTable returns the path of a new file with a header, and a line for each row.
func writeTable(b *testing.B, header string, rows int, line func(rng *rand.Rand) string) string {
	path := filepath.Join(b.TempDir(), "table.csv")
	file, err := os.Create(path)
	if err != nil {
		b.Fatal(err)
	}
	defer file.Close()
	out, rng := bufio.NewWriter(file), rand.New(rand.NewPCG(1, 2))
	fmt.Fprintln(out, header)
	for range rows {
		fmt.Fprintln(out, line(rng))
	}
	if err := out.Flush(); err != nil {
		b.Fatal(err)
	}
	return path
}

// eachLongFit runs a benchmark on each kind of fit, with 100,000 rows that no formula fits exactly.
func eachLongFit(b *testing.B, run func(b *testing.B, arguments []string)) {
	path := writeTable(b, "a,b,c,site,y,count,flag,grade,sited,gappy", 100_000, func(rng *rand.Rand) string {
		a, b, c, site := 1+2*rng.Float64(), 1+2*rng.Float64(), 6*rng.Float64(), rng.IntN(1000)
		law := 3*a*b/(1+c) + math.Sin(3*c) + math.Abs(a-b) + 2
		y := law + 0.1*rng.NormFloat64()
		return fmt.Sprintf("%.6g,%.6g,%.6g,%d,%.6g,%.0f,%.0f,%c,%.6g,%s", a, b, c, site, y, law+4*rng.Float64(),
			min(math.Floor(law/12+rng.Float64()/2), 1), 'A'+min(int(law/2+rng.Float64()), 6), y+a*math.Sin(float64(site)),
			[]string{"", "1", "2", "3"}[rng.IntN(4)])
	})
	cases := [][2]string{{"inferred", "--target y"}}
	for _, loss := range []string{"squared", "absolute", "huber", "relative", "log", "quantile:0.9", "abs(target-prediction)^1.5"} {
		cases = append(cases, [2]string{loss, "--target y --loss " + loss})
	}
	cases = append(cases,
		[2]string{"poisson", "--target count --loss poisson"},
		[2]string{"logistic", "--target flag"},
		[2]string{"7_classes", "--target grade"},
		[2]string{"gaps", "--target y --features gappy"},
		[2]string{"gaps_quantile", "--target y --features gappy --loss quantile:0.9"},
		[2]string{"1000_levels", "--target sited --features site --categories site"},
		[2]string{"1000_levels_huber", "--target sited --features site --categories site --loss huber"},
	)
	for _, c := range cases {
		b.Run(c[0], func(b *testing.B) {
			run(b, append([]string{"fit", path, "--features=a,b,c", "--device=cpu", "--seed=1"}, strings.Fields(c[1])...))
		})
	}
}

// finish waits for a command, which must end with an exit code.
func finish(b *testing.B, cmd *exec.Cmd, code int) {
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != code {
		b.Fatalf("%v: got %v, want exit status %d\n%s", cmd.Args, err, code, cmd.Stderr)
	}
	b.ReportMetric(float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)/1024, "MB")
}

func begin(b *testing.B, arguments ...string) *exec.Cmd {
	cmd := exec.Command("gpreg", arguments...)
	cmd.Stderr = new(strings.Builder)
	if err := cmd.Start(); err != nil {
		b.Fatal(err)
	}
	return cmd
}

func BenchmarkLimitOfTwoSeconds(b *testing.B) {
	eachLongFit(b, func(b *testing.B, arguments []string) {
		for b.Loop() {
			finish(b, begin(b, append(arguments, "--time=2s")...), 0)
		}
	})
}

// BenchmarkLimitAfterInterrupt gives the longest wait after a Ctrl-C at the start, in the search, and while the front is made.
func BenchmarkLimitAfterInterrupt(b *testing.B) {
	eachLongFit(b, func(b *testing.B, arguments []string) {
		var longest time.Duration
		for b.Loop() {
			for _, after := range []time.Duration{200, 1000, 2200} {
				cmd := begin(b, append(arguments, "--time=4s")...)
				time.Sleep(after * time.Millisecond)
				sent := time.Now()
				if err := cmd.Process.Signal(syscall.SIGINT); err != nil {
					b.Fatal(err)
				}
				finish(b, cmd, 130)
				longest = max(longest, time.Since(sent))
			}
		}
		b.ReportMetric(float64(longest), "ns/op")
	})
}

func BenchmarkLimitOfColumns(b *testing.B) {
	for _, c := range []struct{ columns, code int }{{16_000, 0}, {16_386, 1}, {65_537, 1}} {
		b.Run(fmt.Sprint(c.columns), func(b *testing.B) {
			cells := make([]string, c.columns)
			for j := range cells {
				cells[j] = fmt.Sprint("c", j)
			}
			path := writeTable(b, strings.Join(cells, ","), 100, func(rng *rand.Rand) string {
				for j := range cells {
					cells[j] = fmt.Sprintf("%.4f", 1+rng.Float64())
				}
				return strings.Join(cells, ",")
			})
			for b.Loop() {
				finish(b, begin(b, "fit", path, "--device=cpu", "--seed=1", "--time=2s"), c.code)
			}
		})
	}
}
