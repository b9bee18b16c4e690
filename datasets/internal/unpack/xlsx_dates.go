package unpack

import (
	"math"
	"regexp"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
)

// timeKind is what a number format shows of a moment. Nothing else marks a number as a date.
type timeKind uint8

const (
	notTime    timeKind = 0
	showsDate  timeKind = 1
	showsClock timeKind = 2
)

// timeKinds classifies each of a workbook's cell styles.
func timeKinds(file *excelize.File) []timeKind {
	if file.Styles.CellXfs == nil {
		return nil
	}
	custom := map[int]timeKind{}
	if file.Styles.NumFmts != nil {
		for _, format := range file.Styles.NumFmts.NumFmt {
			custom[format.NumFmtID] = kindOfCode(format.FormatCode)
		}
	}
	kinds := make([]timeKind, len(file.Styles.CellXfs.Xf))
	for i, style := range file.Styles.CellXfs.Xf {
		if style.NumFmtID == nil {
			continue
		}
		var isCustom bool
		if kinds[i], isCustom = custom[*style.NumFmtID]; !isCustom {
			kinds[i] = kindOfBuiltIn(*style.NumFmtID)
		}
	}
	return kinds
}

// kindOfBuiltIn covers the East Asian and Thai formats too. 46 and 79 are elapsed times.
func kindOfBuiltIn(id int) timeKind {
	in := func(low, high int) bool { return low <= id && id <= high }
	switch {
	case in(14, 17), in(27, 31), id == 36, in(50, 58), in(71, 74), id == 81:
		return showsDate
	case in(18, 21), in(32, 35), id == 45, id == 47, in(75, 76), id == 78, id == 80:
		return showsClock
	case id == 22, id == 77:
		return showsDate | showsClock
	}
	return notTime
}

var (
	literals = regexp.MustCompile(`"[^"]*"|[\\_*].`)
	elapsed  = regexp.MustCompile(`\[(h+|m+|s+)\]`)
	// Colours, locales, conditions, AM/PM and fractions of a second.
	trimmings = regexp.MustCompile(`\[[^\]]*\]|am/pm|a/p|[.,]0+`)
)

func kindOfCode(code string) timeKind {
	code, _, _ = strings.Cut(literals.ReplaceAllString(strings.ToLower(code), ""), ";")
	if elapsed.MatchString(code) {
		return notTime
	}
	code = trimmings.ReplaceAllString(code, "")
	if strings.ContainsAny(code, "0#?") || strings.Contains(code, "general") {
		return notTime
	}
	kind := notTime
	if strings.ContainsAny(code, "hs") {
		kind = showsClock
	}
	// Beside hours or seconds, m is the minute.
	if strings.ContainsAny(code, "yd") || kind == notTime && strings.Contains(code, "m") {
		kind |= showsDate
	}
	return kind
}

// serialText writes a count of days as a moment, unless it cannot be one.
// ExcelDateToTime would drop the milliseconds.
func serialText(days float64, kind timeKind, is1904 bool) (string, bool) {
	const dayMillis = 24 * 60 * 60 * 1000
	if kind == notTime || !(math.Abs(days) < 3e6) || days < 0 && kind == showsClock {
		return "", false
	}
	millis := int64(math.Round(days * dayMillis))
	epoch := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	if is1904 {
		epoch = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	} else if days >= 1 && days < 60 {
		epoch = epoch.AddDate(0, 0, 1) // Excel counts a 29 February 1900.
	}
	moment := time.UnixMilli(epoch.UnixMilli() + millis).UTC()
	if moment.Year() < 1 || moment.Year() > 9999 {
		return "", false
	}
	if kind == showsClock && days < 1 {
		return moment.Format(clockLayout), true
	}
	return momentText(moment, kind), true
}

// momentText keeps a time of day that the format hides.
func momentText(moment time.Time, kind timeKind) string {
	if kind&showsClock == 0 && moment.Equal(moment.Truncate(24*time.Hour)) {
		return moment.Format(dateLayout)
	}
	return moment.Format(dateTimeLayout)
}

// isoText serves strict workbooks, which store dates as ISO 8601.
func isoText(stored string, kind timeKind) string {
	stored = strings.TrimSuffix(stored, "Z")
	if moment, err := time.Parse(dateTimeLayout, stored); err == nil {
		return momentText(moment.Round(time.Millisecond), kind)
	}
	if moment, err := time.Parse(clockLayout, strings.TrimPrefix(stored, "T")); err == nil {
		return moment.Round(time.Millisecond).Format(clockLayout)
	}
	return stored
}
