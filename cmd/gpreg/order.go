package main

import (
	"cmp"
	"context"
	"encoding/gob"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/klauspost/compress/s2"

	"github.com/gpreg/gpreg/ga"
	"github.com/gpreg/gpreg/ga/problems"
	"github.com/gpreg/gpreg/gp"
	"github.com/gpreg/gpreg/internal/genetic"
)

// order is what a client sends to the workers of a cluster: the tables of a fit, or a problem.
type order struct {
	Tables  []gp.Data
	Problem *sentProblem
}

// orderHead goes first. The columns follow one by one, so that none is held twice and tables share their features.
type orderHead struct {
	Tables  []gp.Data // without their columns
	Widths  []int
	Hashes  []string
	Problem []byte // in JSON, since gob loses a pointer to zero
	Files   map[string][]byte
}

// sharesFeatures reports whether a table has the very columns and categories of the first.
func sharesFeatures(tables []gp.Data, i int) bool {
	return i > 0 && slices.EqualFunc(tables[i].Features, tables[0].Features, isSameColumn) &&
		slices.EqualFunc(tables[i].Categories, tables[0].Categories, func(a, b gp.Category) bool {
			return a.First == b.First && a.Levels == b.Levels && isSameColumn(a.Codes, b.Codes)
		})
}

func isSameColumn(a, b []float64) bool { return len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0]) }

func (o order) write(w io.Writer) (err error) {
	var head orderHead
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
	} else if o.Problem != nil {
		head.Files = o.Problem.Files
	}
	packer := s2.NewWriter(w) // Columns of flags, levels and settings shrink many times over.
	encoder := gob.NewEncoder(packer)
	err = encoder.Encode(head)
	for i := 0; i < len(columns) && err == nil; i++ {
		err = encoder.Encode(columns[i])
	}
	return cmp.Or(err, packer.Close())
}

func readOrder(r io.Reader) (o order, err error) {
	var head orderHead
	decoder := gob.NewDecoder(s2.NewReader(r))
	if err := cmp.Or(decoder.Decode(&head), json.Unmarshal(head.Problem, &o.Problem)); err != nil {
		return o, err
	} else if len(head.Widths) != len(head.Tables) || len(head.Hashes) != len(head.Tables) {
		return o, errors.New("its tables do not match their list")
	} else if o.Problem != nil {
		o.Problem.Files = head.Files
	}
	column := func() (values []float64) {
		err = cmp.Or(err, decoder.Decode(&values))
		return values
	}
	o.Tables = head.Tables
	for i, width := range head.Widths {
		table := &o.Tables[i]
		for table.Features = nil; len(table.Features) < width && err == nil; {
			table.Features = append(table.Features, column())
		}
		if width < 0 {
			table.Features, table.Categories = o.Tables[0].Features, o.Tables[0].Categories
		}
		if table.Target, table.Weights, table.Sigmas = column(), column(), column(); err == nil && table.Hash() != head.Hashes[i] {
			err = errors.New("its data does not match its hash")
		}
	}
	return o, err
}

// sentProblem is a problem's flags, with the files that they name.
type sentProblem struct {
	Name, Input             string
	Options                 problems.Options
	Variables               []string // as --var gave them
	Objectives              []problems.Objective
	Constraints, Set, Guess []string
	Tolerance               float64
	Models                  [][2]string // a name and a path
	Command                 string
	Jobs                    int
	Timeout                 time.Duration

	Files      map[string][]byte `json:"-"`
	Hash       string
	IsStrategy bool
}

// sent takes the files that were read to load a problem.
func (f *problemFlags) sent(problem ga.Problem, files map[string][]byte) *sentProblem {
	own := &f.own
	p := &sentProblem{
		Name: f.name, Input: f.input, Options: f.options, Files: files, Hash: genetic.HashOf(problem), IsStrategy: f.numbersOnly,
		Variables: own.declared, Objectives: own.Objectives, Constraints: own.Constraints, Set: own.Set, Guess: own.Guess, Tolerance: own.Tolerance,
		Command: own.command.Line, Jobs: own.command.Jobs, Timeout: own.command.Timeout,
	}
	for _, model := range own.models {
		p.Models = append(p.Models, [2]string{model.name, model.path})
	}
	return p
}

func (p *sentProblem) hasCode() bool { return isCFile(p.Name) || p.Command != "" }

// load reads none of the worker's own files.
func (p *sentProblem) load(ctx context.Context, log string, notes io.Writer) (ga.Problem, error) {
	f := problemFlags{name: p.Name, input: p.Input, options: p.Options}
	f.own.Definition = problems.Definition{Objectives: p.Objectives, Constraints: p.Constraints, Tolerance: p.Tolerance, Set: p.Set, Guess: p.Guess}
	f.own.command = problems.Command{Line: p.Command, Jobs: p.Jobs, Timeout: p.Timeout, Log: log}
	for _, text := range p.Variables {
		if err := f.own.addVariable(text); err != nil {
			return ga.Problem{}, err
		}
	}
	for _, model := range p.Models {
		f.own.models = append(f.own.models, namedFile{model[0], model[1]})
	}
	instance, err := f.load(ctx, &streams{files: p.Files, isSealed: true}, notes)
	if err != nil {
		return ga.Problem{}, err
	}
	return instance.Problem, nil
}
