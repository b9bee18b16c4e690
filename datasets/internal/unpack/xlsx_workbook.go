package unpack

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/xuri/excelize/v2"
)

// workbook is all that is needed to make sense of a sheet's cells.
type workbook struct {
	parts   map[string]*zip.File
	tabs    []tab
	strings []string
	styles  []timeKind
	is1904  bool

	computesOnLoad bool
	allowance      int64 // the bytes left for the parts that are held in memory
}

type tab struct {
	name       string
	part       string // empty for a chart
	isHidden   bool
	hasCells   bool
	hasNumbers bool // in more than one row
}

// link leads from one part of the archive to another.
type link struct {
	ID     string `xml:"Id,attr"`
	Type   string `xml:",attr"`
	Target string `xml:",attr"`
}

const rootLinks = "_rels/.rels"

func openWorkbook(file *io.SectionReader, packed int64) (*workbook, error) {
	archive, err := zip.NewReader(file, file.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, err
	}
	book := &workbook{parts: map[string]*zip.File{}, allowance: tightLimitFor(packed)}
	for _, part := range archive.File {
		book.parts[partKey(part.Name)] = part
	}
	if book.parts["mimetype"] != nil && book.parts["content.xml"] != nil {
		return nil, refusal("this is an OpenDocument file, such as .ods; save it as .xlsx or CSV")
	}
	if book.parts[rootLinks] == nil {
		return nil, refusal("this is a zip archive, not an .xlsx workbook; unzip it and name the data file inside")
	}
	links, err := book.linksOf("")
	if err != nil {
		return nil, err
	}
	main := targetOf(links, "officeDocument")
	switch {
	case path.Ext(main) == ".bin":
		return nil, refusal("this is a binary .xlsb workbook; save it as .xlsx or CSV")
	case main == "", strings.HasPrefix(main, "word/"), strings.HasPrefix(main, "ppt/"):
		return nil, refusal("this is a document, not a workbook; save its table as .xlsx or CSV")
	}
	if links, err = book.linksOf(main); err != nil {
		return nil, err
	}
	if err := book.readOutline(main, links); err != nil {
		return nil, err
	}
	return book, book.readStrings(targetOf(links, "sharedStrings"))
}

func partKey(name string) string {
	return strings.TrimPrefix(strings.ToLower(strings.ReplaceAll(name, `\`, "/")), "/")
}

// open is for a part that is to be held in memory. It can trust the declared size, since archive/zip fails when an
// entry outgrows its own.
func (b *workbook) open(name string) (io.Reader, error) {
	if part := b.parts[partKey(name)]; part != nil {
		if part.UncompressedSize64 > uint64(b.allowance) {
			return nil, ErrTooLarge
		}
		b.allowance -= int64(part.UncompressedSize64)
	}
	return b.stream(name)
}

// stream opens a part without charging the allowance. It needs no Close, since an entry holds nothing but memory.
func (b *workbook) stream(name string) (io.Reader, error) {
	part := b.parts[partKey(name)]
	if part == nil {
		return nil, fmt.Errorf("%q is missing", name)
	}
	return part.Open()
}

// decode reads a part as XML.
func (b *workbook) decode(name string, into any) error {
	part, err := b.open(name)
	if err != nil {
		return err
	}
	return xml.NewDecoder(part).Decode(into)
}

func linksPart(name string) string {
	folder, file := path.Split(name)
	return folder + "_rels/" + file + ".rels"
}

// linksOf returns a part's links, with targets that start from the archive's root.
func (b *workbook) linksOf(name string) ([]link, error) {
	var list struct{ Relationship []link }
	if err := b.decode(linksPart(name), &list); err != nil {
		return nil, err
	}
	for i, l := range list.Relationship {
		if !path.IsAbs(l.Target) {
			l.Target = path.Join(path.Dir(name), l.Target)
		}
		list.Relationship[i] = link{l.ID, path.Base(l.Type), strings.TrimPrefix(l.Target, "/")}
	}
	return list.Relationship, nil
}

func targetOf(links []link, kind string) string {
	for _, l := range links {
		if l.Type == kind {
			return l.Target
		}
	}
	return ""
}

// readOutline has excelize read the tabs, the calendar and the styles. It is shown only those parts,
// because it unpacks all that it is given, to memory or to temporary files.
func (b *workbook) readOutline(main string, links []link) error {
	parts := map[string]string{rootLinks: rootLinks, main: main}
	if styles := targetOf(links, "styles"); b.parts[partKey(styles)] != nil {
		parts["xl/styles.xml"] = styles
	}
	excerpt, err := b.excerpt(parts)
	if err != nil {
		return err
	}
	// No part is a sheet, so none goes to a temporary file.
	file, err := excelize.OpenReader(excerpt)
	if err != nil {
		return err
	}
	defer file.Close()
	for _, sheet := range file.WorkBook.Sheets.Sheet {
		t := tab{name: sheet.Name, isHidden: sheet.State == "hidden" || sheet.State == "veryHidden"}
		for _, l := range links {
			if l.ID == sheet.ID && l.Type == "worksheet" {
				t.part = l.Target
			}
		}
		b.tabs = append(b.tabs, t)
	}
	b.is1904 = file.WorkBook.WorkbookPr != nil && file.WorkBook.WorkbookPr.Date1904
	calc := file.WorkBook.CalcPr
	b.computesOnLoad = calc != nil && calc.FullCalcOnLoad != nil && *calc.FullCalcOnLoad
	b.styles = timeKinds(file)
	return nil
}

// excerpt makes an archive of some parts, given by their new names.
func (b *workbook) excerpt(parts map[string]string) (io.Reader, error) {
	var content bytes.Buffer
	archive := zip.NewWriter(&content)
	for newName, name := range parts {
		from, err := b.open(name)
		if err != nil {
			return nil, err
		}
		to, err := archive.CreateHeader(&zip.FileHeader{Name: newName, Method: zip.Store})
		if err != nil {
			return nil, err
		}
		if _, err := io.Copy(to, from); err != nil {
			return nil, err
		}
	}
	return &content, archive.Close()
}
