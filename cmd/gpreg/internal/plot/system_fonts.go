package plot

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/image/font/sfnt"
)

// fontFinder finds the glyphs that the built-in font lacks, such as those of Chinese, in the system's fonts.
type fontFinder struct {
	folders []string
	files   []*os.File
	fonts   []*sfnt.Font
}

func newFontFinder() *fontFinder {
	f := &fontFinder{folders: []string{"/usr/share/fonts", "/usr/local/share/fonts", "/System/Library/Fonts", "/Library/Fonts"}}
	if windows := os.Getenv("WINDIR"); windows != "" {
		f.folders = append(f.folders, filepath.Join(windows, "Fonts"))
	}
	if home, err := os.UserHomeDir(); err == nil {
		f.folders = append(f.folders, filepath.Join(home, ".local/share/fonts"), filepath.Join(home, "Library/Fonts"))
	}
	f.fonts = []*sfnt.Font{ownFont()}
	return f
}

// find returns the built-in font's empty box if no font has the character.
func (f *fontFinder) find(r rune) glyph {
	has := func(font *sfnt.Font) bool {
		g := glyphIn(font, r)
		if g.index == 0 {
			return false
		}
		_, err := font.LoadGlyph(nil, g.index, em, nil) // A font of coloured bitmaps has no outlines.
		return err == nil
	}
	for _, folder := range f.folders {
		if slices.ContainsFunc(f.fonts, has) {
			break
		}
		_ = filepath.WalkDir(folder, func(path string, _ fs.DirEntry, _ error) error {
			if f.adopt(path, has) {
				return fs.SkipAll
			}
			return nil
		})
	}
	return glyphIn(f.fonts[max(slices.IndexFunc(f.fonts, has), 0)], r)
}

// adopt keeps the font of a file open if it is wanted.
func (f *fontFinder) adopt(path string, isWanted func(*sfnt.Font) bool) bool {
	name := strings.ToLower(filepath.Base(path))
	isStyled := strings.Contains(name, "bold") || strings.Contains(name, "italic") || strings.Contains(name, "oblique")
	if isStyled || !slices.Contains([]string{".ttf", ".otf", ".ttc"}, filepath.Ext(name)) {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	if collection, err := sfnt.ParseCollectionReaderAt(file); err == nil {
		if first, err := collection.Font(0); err == nil && isWanted(first) {
			f.fonts, f.files = append(f.fonts, first), append(f.files, file)
			return true
		}
	}
	file.Close()
	return false
}

func (f *fontFinder) close() {
	for _, file := range f.files {
		file.Close()
	}
}
