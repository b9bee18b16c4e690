package datasets

import (
	"math"
	"math/bits"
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
	if hasStrayMark(cell, '.'+','-mark) || !strings.ContainsFunc(cell, unicode.IsDigit) {
		return 0, false
	}
	return readFormatted(cell, mark)
}

// hasStrayMark finds a thousands mark without three digits after it. That spares most bad cells the slow reading.
func hasStrayMark(cell string, thousands byte) bool {
	at := strings.LastIndexByte(cell, thousands)
	_, end := addDigits(0, cell, at+1)
	return at >= 0 && end-at-1 != 3
}

var powersOfTen = [...]uint64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10,
	1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19}

// readPlain reads a number as programs write it. strconv alone is slower, and would
// also take hexadecimal, "nan", and a label such as 2024_01.
func readPlain(cell string, mark byte) (float64, bool) {
	if cell == "" {
		return 0, false
	}
	start, decimals := 0, 0
	if cell[0] == '-' {
		start = 1
	}
	whole, end := addDigits(0, cell, start)
	digits := end - start
	if end < len(cell) && cell[end] == mark {
		whole, end = addDigits(whole, cell, end+1)
		decimals = end - start - digits - 1
	}
	digits += decimals
	if end == len(cell) && 0 < digits && digits < len(powersOfTen) {
		return float64(1-2*start) * quotient(whole, powersOfTen[decimals]), true
	}
	for _, c := range []byte(cell[end:]) {
		if c-'0' > 9 && c != mark && c != 'e' && c != 'E' && c != '+' && c != '-' {
			return 0, false
		}
	}
	if digits == 0 && cell[0] != '+' {
		return 0, false
	}
	if mark != '.' {
		cell = strings.Replace(cell, ",", ".", 1)
	}
	value, err := strconv.ParseFloat(cell, 64)
	return value, err == nil
}

// addDigits appends the digits that start at an index of cell to a whole number, and returns where they end.
func addDigits(whole uint64, cell string, at int) (sum uint64, end int) {
	for ; at < len(cell) && cell[at]-'0' <= 9; at++ {
		whole = 10*whole + uint64(cell[at]-'0')
	}
	return whole, at
}

// quotient returns a/b correctly rounded, for a divisor that float64 holds exactly.
func quotient(a, b uint64) float64 {
	if a < 1<<53 {
		return float64(a) / float64(b)
	}
	// This gives over 60 bits, and any remainder sets the last so that it is never taken for a tie.
	up, down := bits.LeadingZeros64(a), bits.LeadingZeros64(b)
	q, remainder := bits.Div64(a<<up>>2, a<<up<<62, b<<down)
	return float64(int64(q|min(remainder, 1))) * math.Float64frombits(uint64(1023-62-up+down)<<52)
}

var (
	unifyMarks = strings.NewReplacer("\u2212", "-", "\u2013", "-", "\u00a0", " ", "\u202f", " ", "\u2009", " ", "\u2019", "'")
	// grouped matches digits in thousands or in India's lakhs, with _ for the mark between the groups.
	grouped = regexp.MustCompile(`^([1-9]\d{0,2}(_\d{3})+|[1-9]\d?(_\d\d)+_\d{3})$`)
	// Fortran writes D for E, and drops even that from an exponent of three digits.
	fortran = regexp.MustCompile(`^(\d*[.,]\d*)[dD]([-+]?\d+)$|^(\d+)[dD]([-+]\d+)$|^(\d?[.,]\d{3,})([-+][123]\d\d)$`)
)

// readFormatted reads a number as people and spreadsheets write it.
func readFormatted(cell string, mark byte) (float64, bool) {
	if utf8.RuneCountInString(cell) < len(cell) {
		cell = unifyMarks.Replace(width.Narrow.String(cell))
	}
	text, sign := cutSign(cell)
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

// cutSign takes off a currency and a sign, which may come before the number, after it, or as brackets around it.
func cutSign(text string) (bare string, sign float64) {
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

// Spreadsheets translate their errors, as #VALUE! to #WERT! or #¡VALOR!.
var spreadsheetError = regexp.MustCompile(`^#([¡¿]?\p{Lu}[\p{Lu}/0_]+[!?]|` +
	`(?i:N/[ADB]|NV|Н/Д|GETTING_DATA|(DIV/0|VALUE|NUM|REF|NULL)!|NAME\?))$`)

// isMissing reports whether a cell is one of the usual ways to write no value.
func isMissing(cell string) bool {
	const longest = len("MISSING")
	if len(cell) > 2 && cell[0] == '#' {
		return spreadsheetError.MatchString(cell)
	} else if len(cell) > longest {
		return false
	}
	switch strings.ToUpper(cell) {
	case "", "NA", "N/A", "N.A.", "<NA>", "NAN", "-NAN", "NAT", "NULL", `\N`, "MISSING", "NONE", "NIL",
		"?", ".", "-", "--", "---", "\u2013", "\u2014":
		return true
	}
	return false
}

// isValue reports whether a cell looks like a number or a date, and isText whether it is anything else but missing.
func isValue(cell string) bool { return isNumber(cell) || looksLikeDate(cell) }
func isText(cell string) bool  { return !isMissing(cell) && !isValue(cell) }
