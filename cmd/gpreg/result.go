package main

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// resultFlags belong to every command whose result can be saved.
type resultFlags struct {
	formatFlags
	quietFlag
	output string
}

func (f *resultFlags) register(cmd *cobra.Command, extraFormats ...string) {
	f.formatFlags.register(cmd, extraFormats...)
	cmd.Flags().FuncP("output", "o", "save the result to `FILE`, as JSON", f.setOutput)
	must(cmd.MarkFlagFilename("output", "json"))
	f.quietFlag.register(cmd)
}

func (f *resultFlags) setOutput(path string) error {
	otherKinds := []string{".csv", ".tsv", ".tab", ".txt", ".dat", ".xls", ".xlsx", ".parquet", ".html"}
	switch {
	case path == "":
		return errors.New("name a file, such as result.json")
	case path == "-":
		return errors.New("to print the JSON result, use --format json")
	case slices.Contains(otherKinds, strings.ToLower(filepath.Ext(path))):
		return errors.New("-o saves JSON, so name a .json file; for a table, use --format csv or --format tsv, and > FILE")
	}
	f.output = path
	return nil
}

// destination returns the file that -o names, or nil.
func (f *resultFlags) destination(inputs ...fs.FileInfo) (*destination, error) {
	if f.output == "" {
		return nil, nil
	}
	return newDestination(f.output, inputs...)
}

// saveAndPrint saves first, if there is a file, since a slow reader can hold up
// the printing. If saving fails, the result is still printed.
func saveAndPrint(file *destination, document any, printResult func() error) error {
	var saveErr error
	if file != nil {
		saveErr = file.saveJSON(document)
	}
	return cmp.Or(saveErr, printResult())
}
