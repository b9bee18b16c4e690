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
	notTime      timeKind = 0
	showsDate    timeKind = 1
	showsClock   timeKind = 2
	showsElapsed timeKind = 4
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

// kindOfBuiltIn covers the East Asian and Thai formats too.
func kindOfBuiltIn(id int) timeKind {
	in := func(low, high int) bool { return low <= id && id <= high }
	switch {
	case in(14, 17), in(27, 31), id == 36, in(50, 58), in(71, 74), id == 81:
		return showsDate
	case in(18, 21), in(32, 35), id == 45, id == 47, in(75, 76), id == 78, id == 80:
		return showsClock
	case id == 46, id == 79:
		return showsElapsed
	case id == 22, id == 77:
		return showsDate | showsClock
	}
	return notTime
}

var (
	literals = regexp.MustCompile(`"[^"]*"|[\\_*].`)
	elapsed  = regexp.MustCompile(`\[(h+|m+|s+)\]`)
	// trimmings matches colours, locales, conditions, AM/PM and fractions of a second.
	trimmings = regexp.MustCompile(`\[[^\]]*\]|am/pm|a/p|[.,]0+`)
)

func kindOfCode(code string) timeKind {
	code, _, _ = strings.Cut(literals.ReplaceAllString(strings.ToLower(code), ""), ";")
	if elapsed.MatchString(code) {
		return showsElapsed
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

// momentOf converts Excel's count of days to a moment and the layout that spells it. It fails for a length of time, and
// for a count that cannot be a date. excelize.ExcelDateToTime would drop the milliseconds.
func momentOf(days float64, kind timeKind, is1904 bool) (moment time.Time, layout string, ok bool) {
	// A clock also shows 30 hours, or a whole date, as a time of day. Nobody times ten years, or logs hours before 1910.
	const longestElapsed = 3653
	if kind&(showsDate|showsClock) == 0 || !(math.Abs(days) < 3e6) {
		return moment, "", false
	}
	millis := int64(math.Round(days * (daySeconds * 1000)))
	if kind == showsClock && days < longestElapsed {
		return time.UnixMilli(millis), clockLayout, 0 <= millis && millis < daySeconds*1000
	}
	epoch := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	if is1904 {
		epoch = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	} else if days >= 1 && days < 60 {
		epoch = epoch.AddDate(0, 0, 1) // Excel counts a 29 February 1900.
	}
	moment = time.UnixMilli(epoch.UnixMilli() + millis).UTC()
	return moment, layoutOf(moment, kind), 1 <= moment.Year() && moment.Year() <= 9999
}

// layoutOf keeps a time of day that the format hides.
func layoutOf(moment time.Time, kind timeKind) string {
	if kind&showsClock == 0 && moment.Equal(moment.Truncate(24*time.Hour)) {
		return dateLayout
	}
	return dateTimeLayout
}

// appendISO serves strict workbooks, which store dates as ISO 8601.
func appendISO(dst []byte, stored string, kind timeKind) ([]byte, Value) {
	stored = strings.TrimSuffix(stored, "Z")
	for _, layout := range []string{dateTimeLayout, dateLayout} {
		if moment, err := time.Parse(layout, stored); err == nil {
			moment = moment.Round(time.Millisecond)
			return appendTime(dst, moment, layoutOf(moment, kind))
		}
	}
	if moment, err := time.Parse(clockLayout, strings.TrimPrefix(stored, "T")); err == nil {
		return appendTime(dst, moment.Round(time.Millisecond).AddDate(1970, 0, 0), clockLayout)
	}
	return append(dst, stored...), Value{}
}
