package unpack

import (
	"bufio"
	"compress/gzip"
	"io"
)

// countingReader counts the bytes read. It also keeps its reader's failure, which must not be blamed on the data.
type countingReader struct {
	io.Reader
	count   int64
	failure error
}

func (c *countingReader) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.count += int64(n)
	if err != nil && err != io.EOF {
		c.failure = err
	}
	return n, err
}

// gzipReader unpacks the gzip streams of a file, which may have several, one after another.
type gzipReader struct {
	packed   countingReader
	input    *bufio.Reader
	stream   gzip.Reader
	inStream bool
	err      error
}

func newGzipReader(r io.Reader) *gzipReader {
	g := &gzipReader{packed: countingReader{Reader: r}}
	g.input = bufio.NewReader(&g.packed)
	return g
}

func (g *gzipReader) Read(p []byte) (n int, err error) {
	for n == 0 && len(p) > 0 && g.err == nil {
		n, err = g.readStream(p)
		switch {
		case err == nil, err == io.EOF:
			g.err = err
		case g.packed.failure != nil:
			g.err = g.packed.failure
		case err == io.ErrUnexpectedEOF:
			g.err = refusal("the gzip data is cut short; copy or compress the file again")
		default:
			g.err = refusal("the gzip data is damaged; copy or compress the file again")
		}
	}
	return n, g.err
}

func (g *gzipReader) readStream(p []byte) (int, error) {
	if !g.inStream {
		if err := g.skipPadding(); err != nil {
			return 0, err
		}
		if err := g.stream.Reset(g.input); err != nil {
			return 0, unexpected(err)
		}
		g.stream.Multistream(false)
		g.inStream = true
	}
	n, err := g.stream.Read(p)
	if err == io.EOF {
		g.inStream, err = false, nil
	}
	return n, err
}

// skipPadding passes over zeros after a stream, which the gzip command allows and compress/gzip does not.
func (g *gzipReader) skipPadding() error {
	for {
		b, err := g.input.ReadByte()
		if err != nil {
			return err
		}
		if b != 0 {
			return g.input.UnreadByte()
		}
	}
}
