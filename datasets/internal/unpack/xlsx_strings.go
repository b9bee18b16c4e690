package unpack

import (
	"encoding/xml"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"
)

// readStrings loads the texts that cells refer to by number.
func (b *workbook) readStrings(name string) error {
	if b.parts[partKey(name)] == nil {
		return nil
	}
	part, err := b.open(name)
	if err != nil {
		return err
	}
	decoder := xml.NewDecoder(part)
	for {
		token, err := decoder.RawToken()
		if err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
		if start, ok := token.(xml.StartElement); ok && start.Name.Local == "si" {
			text, err := readContent(decoder, "si")
			if err != nil {
				return err
			}
			b.strings = append(b.strings, oneLine(text.value))
		}
	}
}

// content is what a cell or a shared string holds.
type content struct {
	value                string
	hasValue, hasFormula bool // whether there are such elements, even empty ones
}

// readContent reads to the end of a cell or shared string, and joins its value or runs of text.
// It leaves out the formula and any phonetic reading.
func readContent(decoder *xml.Decoder, element string) (c content, err error) {
	var text strings.Builder
	inText, inPhonetic := false, false
	for {
		token, err := decoder.RawToken()
		if err != nil {
			return c, unexpected(err)
		}
		switch t := token.(type) {
		case xml.StartElement:
			inText = t.Name.Local == "v" || t.Name.Local == "t"
			inPhonetic = inPhonetic || t.Name.Local == "rPh"
			c.hasValue, c.hasFormula = c.hasValue || inText, c.hasFormula || t.Name.Local == "f"
			if t.Name.Local == "is" {
				text.Reset() // Some writers give the text as a value too.
			}
		case xml.CharData:
			if inText && !inPhonetic {
				text.Write(t)
			}
		case xml.EndElement:
			if t.Name.Local == element {
				c.value = text.String()
				return c, nil
			}
			inText = false
			inPhonetic = inPhonetic && t.Name.Local != "rPh"
		}
	}
}

var (
	escapes    = regexp.MustCompile(`(_x[0-9A-Fa-f]{4}_)+`)
	lineBreaks = strings.NewReplacer("\r\n", " ", "\r", " ", "\n", " ")
)

// oneLine undoes escapes such as _x000D_, and keeps a row on one line.
func oneLine(text string) string {
	if strings.Contains(text, "_x") {
		text = escapes.ReplaceAllStringFunc(text, func(run string) string {
			var units []uint16
			for ; run != ""; run = run[len("_x0000_"):] {
				unit, _ := strconv.ParseUint(run[2:6], 16, 16)
				units = append(units, uint16(unit))
			}
			return string(utf16.Decode(units))
		})
	}
	if strings.ContainsAny(text, "\r\n") {
		return lineBreaks.Replace(text)
	}
	return text
}
