package unpack

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// parquetTable reads its columns side by side, holding one page of each.
type parquetTable struct {
	columns    []parquetColumn
	groups     []parquet.RowGroup // the row groups that are not yet begun
	rowsLeft   int64              // in the current group
	headerDone bool
	scratch    []byte
}

type parquetColumn struct {
	name        string
	placeholder string // if set, it fills every cell and the column's pages are never read
	index       int
	write       valueWriter

	chunk  parquet.ColumnChunk
	left   int64         // how many of the chunk's values are not yet in a batch
	pages  parquet.Pages // nil until the chunk is opened
	page   parquet.Page
	values parquet.ValueReader
	batch  []parquet.Value
	unread []parquet.Value
}

func (s *Source) openParquet(content *io.SectionReader, limit int64) (table, error) {
	file, err := parquet.OpenFile(content, content.Size(),
		parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true), parquet.FileCompressionCodecs(boundedCodecs()...))
	if err != nil {
		if strings.Contains(err.Error(), "DecryptionConfig") {
			return nil, errEncryptedParquet
		} else if strings.Contains(err.Error(), "cannot represent parquet rows with more than") {
			return nil, refusal(fmt.Sprintf("there are more columns than the limit of %d for Parquet; remove some",
				parquet.MaxColumnIndex))
		}
		return nil, err
	}
	t := &parquetTable{groups: file.RowGroups()}
	t.addFields(file.Root(), "")
	if len(t.columns) == 0 {
		return nil, refusal("the Parquet file has no columns; export the table again")
	}
	for _, group := range file.Metadata().RowGroups {
		room := limit
		for i := range t.columns {
			if c := &t.columns[i]; c.placeholder == "" && group.NumRows != 0 {
				if room, err = checkPages(content, &group.Columns[c.index].MetaData, group.NumRows, room); err != nil {
					return nil, err
				}
			}
		}
		s.Rows += group.NumRows
	}
	s.Indexes = pandasIndexes(file)
	return t, nil
}

// pandasIndexes returns the columns that pandas saved as its index. A plain range of numbers has no column.
func pandasIndexes(file *parquet.File) (names []string) {
	var metadata struct {
		Indexes []any `json:"index_columns"`
	}
	text, _ := file.Lookup("pandas")
	if json.Unmarshal([]byte(text), &metadata) != nil {
		return nil
	}
	for _, index := range metadata.Indexes {
		if name, ok := index.(string); ok {
			names = append(names, name)
		}
	}
	return names
}

func (t *parquetTable) addFields(group *parquet.Column, prefix string) {
	for _, field := range group.Columns() {
		column := parquetColumn{name: prefix + strings.ToValidUTF8(field.Name(), "\uFFFD"), index: field.Index()}
		switch logical := logicalType(field.Type()); {
		case is[*format.MapType](logical):
			column.placeholder = "(map)"
		case is[*format.ListType](logical), field.Repeated():
			column.placeholder = "(list)"
		case is[*format.VariantType](logical):
			column.placeholder = "(variant)"
		case !field.Leaf():
			t.addFields(field, column.name+".")
			continue
		case is[*format.NullType](logical):
			column.write = func(dst []byte, _ parquet.Value) ([]byte, Value) { return dst, Value{} }
		default:
			if column.write = writerFor(field.Type()); column.write == nil {
				column.placeholder = "(binary)"
			}
		}
		t.columns = append(t.columns, column)
	}
}

func (t *parquetTable) nextRow(out *rowBuilder) (bool, error) {
	if !t.headerDone {
		t.headerDone = true
		for i := range t.columns {
			if err := out.add([]byte(t.columns[i].name), Value{}); err != nil {
				return false, err
			}
		}
		return true, nil
	}
	for t.rowsLeft <= 0 {
		if len(t.groups) == 0 {
			return false, nil
		}
		t.startGroup()
	}
	t.rowsLeft--
	for i := range t.columns {
		text, value, err := t.columns[i].appendNext(t.scratch[:0])
		t.scratch = text
		if err != nil {
			return false, fmt.Errorf("column %q: %w", t.columns[i].name, unexpected(err))
		}
		if err := out.add(text, value); err != nil {
			return false, err
		}
	}
	return true, nil
}

func (t *parquetTable) startGroup() {
	chunks := t.groups[0].ColumnChunks()
	t.rowsLeft, t.groups = t.groups[0].NumRows(), t.groups[1:]
	for i := range t.columns {
		if c := &t.columns[i]; c.placeholder == "" {
			c.chunk, c.left, c.unread = chunks[c.index], t.rowsLeft, nil
		}
	}
}

func (c *parquetColumn) appendNext(dst []byte) (text []byte, value Value, err error) {
	if c.placeholder != "" {
		return append(dst, c.placeholder...), value, nil
	}
	for len(c.unread) == 0 {
		if err := c.readBatch(); err != nil {
			return dst, value, err
		}
	}
	if next := c.unread[0]; !next.IsNull() {
		dst, value = c.write(dst, next)
	}
	c.unread = c.unread[1:]
	return dst, value, nil
}

func (c *parquetColumn) readBatch() (err error) {
	const mostValues = 256
	if c.pages == nil {
		c.pages = c.chunk.Pages()
	}
	if c.values == nil {
		// Values point into their page, so it is kept until they are all written.
		parquet.Release(c.page)
		if c.page, err = c.pages.ReadPage(); err != nil {
			return err
		}
		c.values = c.page.Values()
	}
	size := int(min(c.left, mostValues))
	c.batch = slices.Grow(c.batch[:0], size)[:size]
	n, err := c.values.ReadValues(c.batch)
	c.unread, c.left = c.batch[:n], c.left-int64(n)
	switch {
	case err != nil && err != io.EOF:
		return err
	case c.left == 0:
		return c.closeChunk()
	case err == io.EOF:
		c.values = nil
	case n == 0:
		return io.ErrNoProgress
	}
	return nil
}

// closeChunk gives back the library's buffers at once, since in a short, wide table they dwarf the values.
func (c *parquetColumn) closeChunk() error {
	for i, value := range c.unread {
		c.unread[i] = value.Clone()
	}
	parquet.Release(c.page)
	err := c.pages.Close()
	c.pages, c.page, c.values = nil, nil, nil
	return err
}
