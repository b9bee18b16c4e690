package unpack

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

var errPageSize = errors.New("a page has the wrong size")

// checkPages subtracts from limit what a column chunk holds in memory at once, which is its dictionary and its largest
// page. The library allocates whatever a page declares, and running out of memory cannot be recovered from.
func checkPages(file *io.SectionReader, chunk *format.ColumnMetaData, rows, limit int64) (int64, error) {
	if chunk.Codec == format.LZO || chunk.Codec == format.Lz4 {
		return 0, refusal(fmt.Sprintf("the Parquet file uses the old %s compression; save it with snappy, gzip or zstd",
			chunk.Codec))
	}
	offset := chunk.DataPageOffset
	if chunk.DictionaryPageOffset != 0 {
		offset = chunk.DictionaryPageOffset
	}
	input := bufio.NewReaderSize(nil, 256)
	var dictionary, largest int64
	for rows > 0 {
		rest := &countingReader{Reader: io.NewSectionReader(file, offset, file.Size()-offset)}
		input.Reset(rest)
		var header format.PageHeader
		if err := thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(input)).Decode(&header); err != nil {
			return 0, err
		}
		offset += rest.count - int64(input.Buffered()) + int64(header.CompressedPageSize)
		if header.CompressedPageSize < 0 || header.UncompressedPageSize < 0 || offset > file.Size() {
			return 0, errPageSize
		}
		values := max(header.DataPageHeader.V.NumValues, header.DataPageHeaderV2.V.NumValues)
		rows -= int64(values)
		// A run of equal values takes no room until it is decoded.
		decoded := numberBytes * int64(max(values, header.DictionaryPageHeader.V.NumValues))
		size := max(int64(header.UncompressedPageSize), decoded)
		if header.Type == format.DictionaryPage {
			dictionary += size
		} else {
			largest = max(largest, size)
		}
		if dictionary+largest > limit {
			return 0, ErrTooLarge
		}
	}
	if rows < 0 {
		return 0, errors.New("the count of rows is wrong")
	}
	return limit - dictionary - largest, nil
}

// boundedCodec holds a page to its declared size, which is the capacity of dst. The library's codecs grow dst without end.
type boundedCodec struct {
	compress.Codec
	decode func(dst, src []byte) ([]byte, error)
}

// Decode allows for a page that holds only nulls, whose values some writers save as no bytes at all.
func (c boundedCodec) Decode(dst, src []byte) ([]byte, error) {
	if len(src) == 0 {
		return dst[:0], nil
	}
	return c.decode(dst, src)
}

// boundedCodecs returns every codec that the format has not retired.
func boundedCodecs() []compress.Codec {
	// With these options there is no error, and no goroutine that would need Close.
	zstdDecoder, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecodeAllCapLimit(true))
	return []compress.Codec{
		boundedCodec{&parquet.Zstd, func(dst, src []byte) ([]byte, error) {
			return zstdDecoder.DecodeAll(src, dst[:0])
		}},
		boundedCodec{&parquet.Snappy, func(dst, src []byte) ([]byte, error) {
			if size, _ := binary.Uvarint(src); size > uint64(cap(dst)) {
				return nil, errPageSize
			}
			return parquet.Snappy.Decode(dst, src)
		}},
		boundedCodec{&parquet.Lz4Raw, parquet.Lz4Raw.Decode}, // LZ4 cannot compress by as much as maxRatio.
		boundedCodec{&parquet.Brotli, func(dst, src []byte) ([]byte, error) {
			return readPage(dst, brotli.NewReader(bytes.NewReader(src)))
		}},
		boundedCodec{&parquet.Gzip, func(dst, src []byte) ([]byte, error) {
			page, err := gzip.NewReader(bytes.NewReader(src))
			if err != nil {
				return nil, err
			}
			return readPage(dst, page)
		}},
	}
}

func readPage(dst []byte, page io.Reader) ([]byte, error) {
	content := bytes.NewBuffer(dst[:0])
	if _, err := content.ReadFrom(io.LimitReader(page, int64(cap(dst))+1)); err != nil {
		return nil, err
	}
	if content.Len() > cap(dst) {
		return nil, errPageSize
	}
	// The library expects the page in dst, which the buffer may have left.
	return append(dst[:0], content.Bytes()...), nil
}
