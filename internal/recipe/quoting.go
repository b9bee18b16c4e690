package recipe

import (
	"encoding/csv"
	"strings"
)

// SplitNames reads a flag's list as a row of CSV, so a name in double quotes may have a comma.
func SplitNames(text string) []string {
	reader := csv.NewReader(strings.NewReader(text))
	reader.TrimLeadingSpace = true
	if rows, err := reader.ReadAll(); err == nil && len(rows) == 1 {
		return rows[0]
	}
	return strings.Split(text, ",")
}

// Unquote takes off the double quotes that a name may have in a list. Any other text stays as it is.
func Unquote(text string) string {
	trimmed := strings.TrimSpace(text)
	if names := SplitNames(trimmed); len(names) == 1 && strings.HasPrefix(trimmed, `"`) && names[0] != "" {
		return names[0]
	}
	return text
}
