package datasets

import (
	"encoding/csv"
	"io"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

// benchmarkOnFiles times read on 100 MB of numbers with 6 digits and with all, and on a tenth as many rows.
func benchmarkOnFiles(b *testing.B, read func(b *testing.B, file string)) {
	for _, c := range []struct {
		name         string
		digits, size int
	}{{"short/10MB", 6, 10e6}, {"short/100MB", 6, 100e6}, {"long/10MB", -1, 10e6}, {"long/100MB", -1, 100e6}} {
		b.Run(c.name, func(b *testing.B) {
			text, random := []byte("a,b,c,d,e,f,g,h,i,j\n"), rand.New(rand.NewPCG(1, 2))
			for len(text) < c.size {
				for _, end := range []byte(",,,,,,,,,\n") {
					text = append(strconv.AppendFloat(text, random.NormFloat64(), 'g', c.digits, 64), end)
				}
			}
			file := string(text)
			b.SetBytes(int64(len(file)))
			for b.Loop() {
				read(b, file)
			}
		})
	}
}

func BenchmarkRead(b *testing.B) {
	benchmarkOnFiles(b, func(b *testing.B, file string) {
		if _, _, err := readAll(b, file, Options{}); err != nil {
			b.Fatal(err)
		}
	})
}

// BenchmarkPlainLoop is the baseline.
func BenchmarkPlainLoop(b *testing.B) {
	benchmarkOnFiles(b, func(b *testing.B, file string) {
		reader := csv.NewReader(strings.NewReader(file))
		reader.ReuseRecord = true
		cells, err := reader.Read()
		columns := make([][]float64, len(cells))
		for err == nil {
			cells, err = reader.Read()
			for j := 0; j < len(cells) && err == nil; j++ {
				var value float64
				value, err = strconv.ParseFloat(cells[j], 64)
				columns[j] = append(columns[j], value)
			}
		}
		if err != io.EOF {
			b.Fatal(err)
		}
	})
}
