package remote

import (
	"cmp"
	"encoding/gob"
	"encoding/json"
	"errors"
	"io"
	"slices"

	"github.com/klauspost/compress/s2"

	"github.com/gpreg/gpreg/cmd/gpreg/internal/infile"
	"github.com/gpreg/gpreg/cmd/gpreg/internal/problem"
	"github.com/gpreg/gpreg/gp"
)

// Order is what a client sends to the workers of a cluster: the tables of a fit, or a problem.
type Order struct {
	Tables []gp.Data

	Problem     *problem.Spec
	Files       infile.Bundle // that were read to load the problem
	ProblemHash string        // by which a worker checks that it has loaded the same problem
}

// orderHead is sent first. The columns follow one by one, so that none is held twice and tables share their features.
type orderHead struct {
	Tables      []gp.Data // without their columns
	Widths      []int     // the count of features, or -1 for a table that shares those of the first
	Hashes      []string
	Problem     []byte // in JSON, since gob loses a pointer to zero
	ProblemHash string
	Files       infile.Bundle
}

// sharesFeatures reports whether a table has the very columns and categories of the first.
func sharesFeatures(tables []gp.Data, i int) bool {
	return i > 0 && slices.EqualFunc(tables[i].Features, tables[0].Features, isSameColumn) &&
		slices.EqualFunc(tables[i].Categories, tables[0].Categories, func(a, b gp.Category) bool {
			return a.First == b.First && a.Levels == b.Levels && isSameColumn(a.Codes, b.Codes)
		})
}

func isSameColumn(a, b []float64) bool { return len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0]) }

func (o Order) write(w io.Writer) (err error) {
	head := orderHead{ProblemHash: o.ProblemHash, Files: o.Files}
	var columns [][]float64
	for i, table := range o.Tables {
		width, hash := len(table.Features), table.Hash()
		if sharesFeatures(o.Tables, i) {
			width, table.Categories = -1, nil
		}
		head.Widths, head.Hashes = append(head.Widths, width), append(head.Hashes, hash)
		columns = append(append(columns, table.Features[:max(width, 0)]...), table.Target, table.Weights, table.Sigmas)
		table.Features, table.Target, table.Weights, table.Sigmas = nil, nil, nil, nil
		head.Tables = append(head.Tables, table)
	}
	if head.Problem, err = json.Marshal(o.Problem); err != nil {
		return err
	}
	packer := s2.NewWriter(w) // Columns of flags, levels and settings shrink many times over.
	encoder := gob.NewEncoder(packer)
	err = encoder.Encode(head)
	for i := 0; i < len(columns) && err == nil; i++ {
		err = encoder.Encode(columns[i])
	}
	return cmp.Or(err, packer.Close())
}

func readOrder(r io.Reader) (o Order, err error) {
	var head orderHead
	decoder := gob.NewDecoder(s2.NewReader(r))
	if err := cmp.Or(decoder.Decode(&head), json.Unmarshal(head.Problem, &o.Problem)); err != nil {
		return o, err
	} else if len(head.Widths) != len(head.Tables) || len(head.Hashes) != len(head.Tables) {
		return o, errors.New("its tables do not match their list")
	}
	column := func() (values []float64) {
		err = cmp.Or(err, decoder.Decode(&values))
		return values
	}
	o.Tables, o.ProblemHash, o.Files = head.Tables, head.ProblemHash, head.Files
	for i, width := range head.Widths {
		table := &o.Tables[i]
		for table.Features = nil; len(table.Features) < width && err == nil; {
			table.Features = append(table.Features, column())
		}
		if width < 0 {
			table.Features, table.Categories = o.Tables[0].Features, o.Tables[0].Categories
		}
		table.Target, table.Weights, table.Sigmas = column(), column(), column()
		if err == nil && table.Hash() != head.Hashes[i] {
			err = errors.New("its data does not match its hash")
		}
	}
	return o, err
}
