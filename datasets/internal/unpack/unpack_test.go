package unpack

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(err error) { must(0, err) }

func read(content []byte, sheet string) (string, error) {
	source, err := Open(bytes.NewReader(content), sheet)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	err = copyOut(&text, source)
	return text.String(), err
}

// copyOut writes text as it is, and rows with a comma between their cells.
func copyOut(out io.Writer, source *Source) error {
	if source.Text != nil {
		_, err := io.Copy(out, source.Text)
		return err
	}
	for {
		row, err := source.Next()
		if err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
		fmt.Fprintln(out, strings.Join(row.Cells, ","))
	}
}

func wantText(t *testing.T, content []byte, want string) {
	t.Helper()
	if got, err := read(content, ""); got != want || err != nil {
		t.Errorf("got %.500q, %v; want %.500q", got, err, want)
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got error %v, want %q", err, want)
	}
}

// wantRefusal also checks that refusing took little memory.
func wantRefusal(t *testing.T, content []byte, want string) {
	t.Helper()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	source, err := Open(bytes.NewReader(content), "")
	if err == nil {
		err = copyOut(io.Discard, source)
	}
	runtime.ReadMemStats(&after)
	wantError(t, err, want)
	if used := after.TotalAlloc - before.TotalAlloc; used > freeBytes/4 {
		t.Errorf("allocated %d bytes", used)
	}
}

func gzipped(content []byte) []byte {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	must(w.Write(content))
	check(w.Close())
	return packed.Bytes()
}

func TestTextIsUntouched(t *testing.T) {
	for _, text := range []string{
		"", "x", "\xff\xfex\x00\r\x00", "PAR1,PAR2\r\n1,2\r\n", "PARENT\tx\n", "BZh9,PK\n", strings.Repeat("mustard\n", 9999),
	} {
		wantText(t, []byte(text), text)
		wantText(t, gzipped([]byte(text)), text)
	}
}

func TestEveryFormatFromEveryKindOfReader(t *testing.T) {
	const want = "x\n1\n"
	for format, plain := range map[string][]byte{
		"text":    []byte(want),
		"xlsx":    sheetOf(`<row><c t="str"><v>x</v></c></row><row><c><v>1</v></c></row>`),
		"parquet": parquetOf([]number{{1}}),
	} {
		for isGzip, content := range map[bool][]byte{false: plain, true: gzipped(plain)} {
			name := filepath.Join(t.TempDir(), "data.csv")
			check(os.WriteFile(name, append([]byte("skip"), content...), 0o600))
			file := must(os.Open(name))
			must(file.Seek(4, io.SeekStart))
			for _, r := range []io.Reader{file, iotest.OneByteReader(bytes.NewReader(content))} {
				source := must(Open(r, "1"))
				if source.Format != format || source.IsGzip != isGzip {
					t.Errorf("%s, gzip %v: got %+v", format, isGzip, source)
				}
				var got strings.Builder
				if err := copyOut(&got, source); err != nil || got.String() != want {
					t.Errorf("%s, gzip %v: got %q, %v", format, isGzip, &got, err)
				}
			}
			check(file.Close()) // This fails if the source has closed it.
		}
	}
}

func TestGzipMembersAndPadding(t *testing.T) {
	wantText(t, slices.Concat(gzipped([]byte("x\n")), gzipped(nil), gzipped([]byte("1\n")), make([]byte, 9)), "x\n1\n")
}

func TestBrokenGzipFailsInRead(t *testing.T) {
	whole := gzipped([]byte(strings.Repeat("1,2\n", 500)))
	for size := 2; size < len(whole); size++ {
		_, err := io.ReadAll(must(Open(bytes.NewReader(whole[:size]), "")).Text)
		wantError(t, err, "gzip data is cut short")
	}
	wantRefusal(t, append(slices.Clone(whole), "some other text"...), "gzip data is damaged")
	whole[len(whole)-5]++
	wantRefusal(t, whole, "gzip data is damaged")
}

func TestReadersErrorIsKept(t *testing.T) {
	failure := errors.New("disk failure")
	for _, start := range [][]byte{nil, gzipped(parquetOf([]number{{1}}))[:magicLength-60], parquetOf([]number{{1}})} {
		source, err := Open(io.MultiReader(bytes.NewReader(start), iotest.ErrReader(failure)), "")
		if err == nil {
			err = copyOut(io.Discard, source)
		}
		if err != failure {
			t.Errorf("got %v", err)
		}
	}
}

func TestOtherFormatsAreNamed(t *testing.T) {
	for want, content := range map[string][]byte{
		".xls":      []byte("\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"),
		"bzip2 -d":  []byte("BZh91AY&SY"),
		"xz -d":     []byte("\xfd7zXZ\x00"),
		"zstd -d":   []byte("\x28\xb5\x2f\xfd"),
		"twice":     gzipped(gzipped(nil)),
		"tar -xf":   gzipped(append(make([]byte, tarOffset), "ustar\x0000"...)),
		"encrypted": []byte("PARE\x30\x00\x00\x00"),
		"unzip it":  zipOf(map[string]string{"data.csv": "x"}),
		".ods":      zipOf(map[string]string{"mimetype": "", "content.xml": ""}),
		".xlsb":     zipOf(map[string]string{rootLinks: linksTo("officeDocument", "xl/workbook.bin")}),
		"document,": zipOf(map[string]string{rootLinks: linksTo("officeDocument", "word/document.xml")}),
	} {
		_, err := Open(bytes.NewReader(content), "")
		wantError(t, err, want)
	}
}

func TestGzipLimit(t *testing.T) {
	megabyte := gzipped(make([]byte, 1<<20))
	source := must(Open(bytes.NewReader(bytes.Repeat(megabyte, 40)), ""))
	if err := copyOut(io.Discard, source); err != nil || source.Allowance() != freeBytes {
		t.Errorf("got %v, and an allowance of %d", err, source.Allowance())
	}
	wantRefusal(t, append(gzipped([]byte("PAR1")), bytes.Repeat(megabyte, 1000)...), "unpack it or convert it")
}

func TestDamageNeverPanics(t *testing.T) {
	for _, whole := range [][]byte{sheetOf(`<row><c><v>12345</v></c></row>`), parquetOf([]nested{{}, {List: []int32{1}}})} {
		for i := 16; i < len(whole); i++ {
			_, err := read(whole[:i], "")
			wantError(t, err, "damaged or cut short")
			changed := slices.Clone(whole)
			changed[i] ^= 0xff
			if _, err := read(changed, ""); err != nil && !strings.Contains(err.Error(), "; ") {
				t.Errorf("no remedy in %q", err)
			}
		}
	}
}
