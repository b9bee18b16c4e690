package model

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/internal/recipe"
)

// maxBytes is far above any model, and keeps a large file given by mistake out of memory.
const maxBytes = 32 << 20

var errForeign = errors.New("this is not a gpreg model; save one with gpreg fit DATA -o model.json")

// Read reads a model from source, which errors call name, and checks all of its formulas.
func Read(name string, source io.Reader) (*Model, error) {
	m, err := decode(source)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return m, nil
}

func decode(source io.Reader) (*Model, error) {
	// PowerShell's > writes UTF-16.
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(source, unicode.BOMOverride(transform.Nop)), maxBytes))
	if err != nil {
		return nil, err
	}
	if len(data) == maxBytes || !bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")) {
		return nil, errForeign
	}
	// The version is read alone first, since a newer format may differ in any other field.
	var header struct {
		FormatVersion int `json:"format_version"`
	}
	if err := json.Unmarshal(data, &header); err != nil {
		return nil, damaged(locate(err, data))
	}
	if header.FormatVersion < 1 {
		return nil, errForeign
	}
	if header.FormatVersion > FormatVersion {
		return nil, fmt.Errorf("the model has format version %d, and this gpreg reads up to %d; upgrade gpreg",
			header.FormatVersion, FormatVersion)
	}
	var m Model
	if err := json.Unmarshal(data, &m); err != nil {
		return nil, damaged(locate(err, data))
	}
	if m.Best.Text == "" && len(m.Front) == 0 && len(m.Targets) == 0 {
		return nil, errForeign
	}
	if len(m.Targets) == 0 {
		m.Targets = nil
	}
	if err := m.check(); err != nil {
		return nil, damaged(err)
	}
	return &m, nil
}

func (m *Model) check() error {
	if err := recipe.Check(&m.Reading, m.Variables); err != nil {
		return err
	}
	names := recipe.Names(m.Variables)
	for i, valid := range formulas.VariableNames(names) {
		if names[i] != valid {
			return fmt.Errorf("the variable name %.60q is repeated or not allowed", names[i])
		}
	}
	if m.Class != "" && !slices.Contains(m.Classes, m.Class) || m.Class == "" && m.Classes != nil && m.Targets == nil {
		return fmt.Errorf("the class %.40q is not among the classes", m.Class)
	}
	if m.Classes != nil && !m.hasClassesInOrder() {
		return errors.New("the formulas must be for each of the classes in order, or for the second of two")
	}
	for _, part := range m.Targets {
		if part == nil || part.Targets != nil || !slices.Equal(part.Variables, m.Variables) || !m.allowsClassesOf(part) {
			return errors.New("each of the targets must be a model for one, with the same variables and classes")
		}
		if err := part.check(); err != nil {
			return err
		}
	}
	if err := m.checkSystem(); err != nil || m.Targets != nil {
		return err
	}
	if m.Noise != nil && m.Noise.Scatter != nil {
		if err := m.Noise.Check(); err != nil {
			return fmt.Errorf("noise: %w", err)
		}
	}
	for _, formula := range append(m.formulas(), m.Rivals...) {
		parsed, _, err := m.Written(formula)
		if err != nil {
			return err
		}
		levels, constants := m.Reading.Levels[m.Group], formula.GroupNames()
		isComplete := len(formula.PerGroup) == len(levels)*len(constants)
		for i, c := range formula.PerGroup {
			if !isComplete || c.Group != levels[i%len(levels)] || c.Name != constants[i/len(levels)] {
				return fmt.Errorf("formula %.60q must have each of its constants for each group, in order", formula.Text)
			}
		}
		if parsed.Size() != formula.Size {
			return fmt.Errorf("formula %.60q has size %d, not %d", formula.Text, parsed.Size(), formula.Size)
		}
	}
	return nil
}

// allowsClassesOf is true of a part with the model's classes, and of one of several targets that is only ever 0 or 1.
func (m *Model) allowsClassesOf(part *Model) bool {
	return slices.Equal(part.Classes, m.Classes) || m.Classes == nil && slices.Equal(part.Classes, []string{"0", "1"})
}

// hasClassesInOrder matters since the likeliest class is named by its place.
func (m *Model) hasClassesInOrder() bool {
	if m.Targets == nil {
		return len(m.Classes) > 2 || slices.Index(m.Classes, m.Class) == 1
	}
	isOfClass := func(part *Model, class string) bool { return part != nil && part.Class == class }
	return len(m.Classes) > 2 && slices.EqualFunc(m.Targets, m.Classes, isOfClass)
}

// locate rewords an error of encoding/json for someone looking at the file.
func locate(err error, data []byte) error {
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s cannot be a JSON %s", mismatch.Field, mismatch.Value)
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("line %d: %w", 1+bytes.Count(data[:max(syntax.Offset-1, 0)], []byte{'\n'}), err)
	}
	return err
}

func damaged(cause error) error {
	return fmt.Errorf("the model is damaged (%w); restore it from a copy, or fit again", cause)
}
