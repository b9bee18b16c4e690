package datasets

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// readNumber reads a finite number whose decimal mark is a point or a comma.
func readNumber(cell string, mark byte) (float64, bool) {
	if value, ok := readPlain(cell, mark); ok {
		return value, true
	}
	if !strings.ContainsFunc(cell, unicode.IsDigit) || hasStrayMark(cell, '.'+','-mark) {
		return 0, false
	}
	return readDressed(cell, mark)
}

// hasStrayMark finds a mark that cannot stand for thousands, which spares most cells the slow reading.
func hasStrayMark(cell string, thousands byte) bool {
	at := strings.LastIndexByte(cell, thousands)
	after := cell[at+1:]
	return at >= 0 && len(after)-len(strings.TrimLeft(after, "0123456789")) != 3
}

var powersOfTen = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15}

// readPlain reads a number as programs write it. strconv alone would also take
// hexadecimal, "nan", and a label such as 2024_01.
func readPlain(cell string, mark byte) (float64, bool) {
	var whole int64
	digits, markAt, isShort := 0, -1, true
	for i := range len(cell) {
		switch c := cell[i]; {
		case c-'0' <= 9:
			whole, digits = 10*whole+int64(c-'0'), digits+1
		case c == mark && markAt < 0:
			markAt = i
		case c == 'e' || c == 'E' || c == '+' || c == '-':
			isShort = isShort && i == 0 && c == '-'
		default:
			return 0, false
		}
	}
	if isShort && digits > 0 && digits < len(powersOfTen) {
		// Both are exact, so their quotient is correctly rounded.
		value := float64(whole)
		if markAt >= 0 {
			value /= powersOfTen[len(cell)-1-markAt]
		}
		if cell[0] == '-' {
			value = -value
		}
		return value, true
	}
	if mark != '.' && markAt >= 0 {
		cell = cell[:markAt] + "." + cell[markAt+1:]
	}
	if digits == 0 {
		return 0, false
	}
	value, err := strconv.ParseFloat(cell, 64)
	return value, err == nil
}

var (
	unifyMarks = strings.NewReplacer("\u2212", "-", "\u2013", "-", "\u00a0", " ", "\u202f", " ", "\u2009", " ", "\u2019", "'")
	// Thousands, or India's lakhs, with _ for the mark between them.
	grouped = regexp.MustCompile(`^([1-9]\d{0,2}(_\d{3})+|[1-9]\d?(_\d\d)+_\d{3})$`)
	// Fortran writes D for E, and drops even that from an exponent of three digits.
	fortran = regexp.MustCompile(`^(\d*[.,]\d*)[dD]([-+]?\d+)$|^(\d+)[dD]([-+]\d+)$|^(\d?[.,]\d{3,})([-+][123]\d\d)$`)
)

// readDressed reads a number as people and spreadsheets write it.
func readDressed(cell string, mark byte) (float64, bool) {
	if utf8.RuneCountInString(cell) < len(cell) {
		cell = unifyMarks.Replace(width.Narrow.String(cell))
	}
	text, sign := undress(cell)
	text, isPercent := strings.CutSuffix(text, "%")
	if text = strings.TrimSpace(text); text == "" || text[0]-'0' > 9 && text[0] != mark {
		return 0, false
	}
	if strings.ContainsAny(text, "dD+-") && strings.Trim(text, "0123456789.,dD+-") == "" {
		text = fortran.ReplaceAllString(text, "$1$3${5}e$2$4$6")
	}
	whole, _, _ := strings.Cut(text, string(mark))
	if at := strings.IndexAny(whole, ",. '"); at >= 0 {
		if strings.Contains(whole, "_") || !grouped.MatchString(strings.ReplaceAll(whole, whole[at:at+1], "_")) {
			return 0, false
		}
		text = strings.ReplaceAll(whole, whole[at:at+1], "") + text[len(whole):]
	}
	value, ok := readPlain(text, mark)
	if isPercent && ok {
		// Moving the point gives the number that a clean file would hold, which dividing may not.
		value, ok = readPlain(strconv.FormatFloat(value, 'f', -1, 64)+"e-2", '.')
	}
	return sign * value, ok
}

// undress takes off a currency and a sign, which may lead, trail or be brackets.
func undress(text string) (bare string, sign float64) {
	trim := func(text string) string {
		return strings.TrimFunc(text, func(r rune) bool { return r == ' ' || unicode.Is(unicode.Sc, r) })
	}
	switch text = trim(text); {
	case strings.HasPrefix(text, "(") && strings.HasSuffix(text, ")"):
		return trim(text[1 : len(text)-1]), -1
	case strings.HasPrefix(text, "-"):
		return trim(text[1:]), -1
	case strings.HasSuffix(text, "-"):
		return trim(text[:len(text)-1]), -1
	}
	return trim(strings.TrimPrefix(text, "+")), 1
}

func isNumber(cell string) bool {
	_, ok := readNumber(cell, '.')
	if !ok && strings.ContainsAny(cell, ",.") {
		_, ok = readNumber(cell, ',')
	}
	return ok
}

// isMissing reports whether a cell is one of the usual ways to write no value.
func isMissing(cell string) bool {
	const longest = len("#VALUE!") + 1
	if len(cell) > longest {
		return false
	}
	switch strings.ToUpper(cell) {
	case "", "NA", "N/A", "N.A.", "<NA>", "NAN", "-NAN", "NAT", "NULL", `\N`, "MISSING", "NONE", "NIL", "?", ".", "-", "--", "---", "\u2013", "\u2014",
		"#N/A", "#NV", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?", "#NULL!":
		return true
	}
	return false
}

// isValue reports whether a cell looks like a number or a date, and isText whether it is anything else but missing.
func isValue(cell string) bool { return isNumber(cell) || looksLikeDate(cell) }
func isText(cell string) bool  { return !isMissing(cell) && !isValue(cell) }
