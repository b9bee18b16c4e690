package grammar

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

type tokenKind uint8

const (
	endToken tokenKind = iota
	numberToken
	nameToken
	textToken   // in quotes
	symbolToken // such as ** and <=, or any other single character
)

type token struct {
	kind   tokenKind
	text   string
	offset int // in bytes
	before int // the same in characters
}

func (t token) position() int { return t.before + 1 }

// Both patterns take more than is valid, so that an error can quote the whole word.
var (
	numberPattern = regexp.MustCompile(`^[0-9.]+([eE][-+]?[0-9]+)?`)
	namePattern   = regexp.MustCompile(`^[\pL_][\pL\pN_]*`)
)

// scanner cuts text into tokens, and holds the next unread one.
type scanner struct {
	text  string
	token token
}

// advance reads the next token, and returns it.
func (s *scanner) advance() token {
	read := s.token
	rest := strings.TrimLeftFunc(s.text[read.offset+len(read.text):], unicode.IsSpace)
	kind, text := firstToken(rest)
	offset := len(s.text) - len(rest)
	s.token = token{kind, text, offset, read.before + utf8.RuneCountInString(s.text[read.offset:offset])}
	return read
}

// accept reads the next token if it is symbol.
func (s *scanner) accept(symbol string) bool {
	if s.token.text != symbol {
		return false
	}
	s.advance()
	return true
}

func firstToken(text string) (tokenKind, string) {
	if text == "" {
		return endToken, ""
	}
	if number := numberPattern.FindString(text); number != "" {
		return numberToken, number
	}
	if name := namePattern.FindString(text); name != "" {
		return nameToken, name
	}
	if quote := text[:1]; (quote == `"` || quote == "'") && strings.Contains(text[1:], quote) {
		return textToken, text[:strings.Index(text[1:], quote)+2]
	}
	for _, pair := range [...]string{"**", "<=", ">=", "==", "!=", "&&", "||"} {
		if strings.HasPrefix(text, pair) {
			return symbolToken, pair
		}
	}
	_, width := utf8.DecodeRuneInString(text)
	return symbolToken, text[:width]
}
