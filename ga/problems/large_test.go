package problems

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/gpreg/gpreg/internal/genetic"
	"github.com/gpreg/gpreg/internal/run"
)

// denseForms returns one rotated ellipsoid, written out term by term and with a matrix, and its value at x = 1.
func denseForms(t testing.TB, size int) (written, matrix Definition, want float64) {
	axes, rows, squares := rotation(size), make([][]float64, size), make([]string, size)
	for i := range rows {
		terms, sum := make([]string, size), 0.0
		for j, x := range axes.RawRowView(i) {
			terms[j], sum = fmt.Sprintf("%g*(x[%d] - 0.5)", x, j), sum+x/2
		}
		rows[i], squares[i] = axes.RawRowView(i), fmt.Sprintf("%d*(%s)^2", i+1, strings.Join(terms, " + "))
		want += float64(i+1) * sum * sum
	}
	written = definition(t, fmt.Sprintf("var x[%d]=-5:5; guess x=1; min %s", size, strings.Join(squares, " + ")))
	matrix = definition(t, fmt.Sprintf("var x[%d]=-5:5; guess x=1; min sum(range(1, len(x) + 1)*(R @ (x - 0.5))^2)", size))
	matrix.Tables = []Table{Matrix("R", rows)}
	return written, matrix, want
}

func TestDenseProblemOfAHundredVariables(t *testing.T) {
	written, matrix, want := denseForms(t, 100)
	for _, d := range []Definition{written, matrix} {
		_, p := defined(t, d, run.Double)
		g := genomeWith(p)
		if got := scoreOf(p, g).Objective; math.Abs(got-want) > 1e-9*want || len(p.Detail(g).Residuals) != 100 || p.Card.Refusal != nil {
			t.Errorf("got %v and %d residuals, want %v; %v", got, len(p.Detail(g).Residuals), want, p.Card.Refusal)
		}
	}
}

func BenchmarkDense(b *testing.B) {
	written, matrix, _ := denseForms(b, 100)
	for name, d := range map[string]Definition{"written": written, "matrix": matrix} {
		b.Run(name+"/define", func(b *testing.B) {
			for b.Loop() {
				defined(b, d, run.Double)
			}
		})
		for _, count := range []int{1, 16, 256} {
			b.Run(fmt.Sprint(name, "/", count), func(b *testing.B) {
				_, p := defined(b, d, run.Double)
				score, genomes, scores := p.NewScorer(), make([]genetic.Genome, count), make([]genetic.Score, count)
				for i := range genomes {
					genomes[i] = genomeWith(p)
				}
				for b.Loop() {
					score(genomes, scores)
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*count), "ns/genome")
			})
		}
	}
}
