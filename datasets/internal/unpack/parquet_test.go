package unpack

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/deprecated"
)

type number struct {
	X int64 `parquet:"x"`
}

type nested struct {
	List  []int32 `parquet:",list"`
	Map   map[string]int32
	Bytes []byte
	Point *number `parquet:",optional"`
	Old   []number
}

func parquetOf[T any](rows []T, options ...parquet.WriterOption) []byte {
	var content bytes.Buffer
	check(parquet.Write(&content, rows, options...))
	return content.Bytes()
}

func TestParquetValues(t *testing.T) {
	for _, c := range []struct {
		node  parquet.Node
		value any
		want  string
	}{
		{parquet.Leaf(parquet.FloatType), float32(0.1), "0.1"},
		{parquet.Leaf(parquet.DoubleType), 1.0 / 3, "0.3333333333333333"},
		{parquet.Leaf(parquet.DoubleType), 1e300, "1e+300"},
		{parquet.Leaf(parquet.DoubleType), 2e6, "2000000"},
		{parquet.Leaf(parquet.DoubleType), math.NaN(), ""},
		{parquet.Leaf(parquet.DoubleType), math.Inf(-1), "-Inf"},
		{parquet.Leaf(parquet.BooleanType), true, "TRUE"},
		{parquet.Int(8), int32(-5), "-5"},
		{parquet.Uint(32), int32(-1), "4294967295"},
		{parquet.Uint(64), int64(-1), "18446744073709551615"},
		{parquet.Decimal(3, 9, parquet.Int32Type), int32(-5), "-0.005"},
		{parquet.Decimal(0, 18, parquet.Int64Type), int64(120), "120"},
		{parquet.Decimal(2, 4, parquet.FixedLenByteArrayType(2)), [2]byte{0xff, 0}, "-2.56"},
		{parquet.Decimal(1, 30, parquet.ByteArrayType), []byte{1, 0, 0, 0, 0, 0, 0, 0, 0}, "1844674407370955161.6"},
		{parquet.String(), "a\n\"b\xff", "a\n\"b\uFFFD"},
		{parquet.Date(), int32(2932896), "9999-12-31"},
		{parquet.Time(parquet.Millisecond), int32(3600500), "01:00:00.5"},
		{parquet.Time(parquet.Nanosecond), int64(1), "00:00:00.000000001"},
		{parquet.Timestamp(parquet.Millisecond), int64(-1), "1969-12-31T23:59:59.999"},
		{parquet.Timestamp(parquet.Microsecond), int64(32503680000e6), "3000-01-01T00:00:00"},
		{parquet.Timestamp(parquet.Nanosecond), int64(1e9), "1970-01-01T00:00:01"},
		{parquet.Leaf(parquet.Int96Type), deprecated.Int96{0, 1, 2440589}, "1970-01-02T00:00:04.294967296"},
	} {
		var content bytes.Buffer
		w := parquet.NewWriter(&content, parquet.NewSchema("", parquet.Group{"x": parquet.Optional(c.node)}))
		must(w.WriteRows([]parquet.Row{{parquet.ValueOf(c.value).Level(0, 1, 0)}, {parquet.NullValue().Level(0, 0, 0)}}))
		check(w.Close())
		wantText(t, content.Bytes(), "x\n"+c.want+"\n\n")
	}
}

func TestFloat16(t *testing.T) {
	for bits, want := range map[string]string{"\x00\xbe": "-1.5", "\x01\x00": "5.9604645e-08", "\x00\x7c": "Inf", "\x00\x7e": ""} {
		if got, _ := appendFloat16(nil, parquet.FixedLenByteArrayValue([]byte(bits))); string(got) != want {
			t.Errorf("%x: got %s, want %s", bits, got, want)
		}
	}
}

func TestNestedColumns(t *testing.T) {
	const header = "List,Map,Bytes,Point.x,Old\n"
	wantText(t, parquetOf([]nested{}), header)
	wantText(t, parquetOf([]nested{{List: []int32{1, 2}, Point: &number{7}}, {}}),
		header+"(list),(map),(binary),7,(list)\n(list),(map),(binary),,(list)\n")
}

var codecs = []compress.Codec{&parquet.Uncompressed, &parquet.Snappy, &parquet.Gzip, &parquet.Brotli, &parquet.Zstd, &parquet.Lz4Raw}

func TestPagesGroupsAndCodecs(t *testing.T) {
	type row struct {
		N    int32
		Name string
		Kind string `parquet:",dict"`
	}
	var rows []row
	want := []byte("N,Name,Kind\n")
	for i := range 2500 {
		rows = append(rows, row{int32(i), fmt.Sprint("name", i), fmt.Sprint(i % 7)})
		want = fmt.Appendf(want, "%d,name%[1]d,%d\n", i, i%7)
	}
	for _, codec := range codecs {
		for version := 1; version <= 2; version++ {
			wantText(t, parquetOf(rows, parquet.Compression(codec), parquet.DataPageVersion(version),
				parquet.MaxRowsPerRowGroup(1000), parquet.PageBufferSize(1024)), string(want))
		}
	}
}

func TestPageCannotOutgrowItsSize(t *testing.T) {
	for _, codec := range boundedCodecs() {
		if codec.CompressionCodec() == parquet.Lz4Raw.CompressionCodec() {
			continue
		}
		packed := must(codec.Encode(nil, make([]byte, 4096)))
		if page, err := codec.Decode(make([]byte, 4096), packed); len(page) != 4096 || err != nil {
			t.Errorf("%s: got %d bytes, %v", codec, len(page), err)
		}
		if _, err := codec.Decode(make([]byte, 4095), packed); err == nil {
			t.Errorf("%s: no error", codec)
		}
	}
}

// The format lets a page of nulls alone have no bytes for its values, which no codec would write.
func TestEmptyPageNeedsNoCodec(t *testing.T) {
	for _, codec := range boundedCodecs() {
		if page, err := codec.Decode(make([]byte, 4), nil); len(page) != 0 || err != nil {
			t.Errorf("%s: got %d bytes, %v", codec, len(page), err)
		}
	}
}

func TestPagesMustFitInMemoryTogether(t *testing.T) {
	type plain struct{ A, B string }
	long := strings.Repeat("x", 1000)
	content := parquetOf(slices.Repeat([]plain{{long, long}}, 100), parquet.Compression(&parquet.Zstd), parquet.PageBufferSize(10_000))
	for limit, want := range map[int64]error{100_000: ErrTooLarge, 150_000: nil} {
		if _, err := new(Source).openParquet(io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content))), limit); err != want {
			t.Errorf("within %d bytes: got %v, want %v", limit, err, want)
		}
	}
}
