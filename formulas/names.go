package formulas

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/gpreg/gpreg/tree"
)

// VariableNames returns a distinct variable for each column name: an ASCII
// identifier that is not a function, pi or a Python keyword. A name that is
// one already stays as it is.
func VariableNames(columns []string) []string {
	names, taken := make([]string, len(columns)), map[string]bool{}
	// Names that need no change go first, so that none is lost to a derived one.
	for i, column := range columns {
		if identifier.MatchString(column) && !reserved(column) && !taken[column] {
			names[i], taken[column] = column, true
		}
	}
	clashes := map[string]int{}
	for i, column := range columns {
		if names[i] != "" {
			continue
		}
		stem := spell(column, i+1)
		name := stem
		if reserved(name) {
			name += "_"
		}
		for taken[name] {
			clashes[stem]++
			name = stem + "_" + strconv.Itoa(clashes[stem]+1)
		}
		names[i], taken[name] = name, true
	}
	return names
}

var (
	identifier = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)
	asciiWord  = regexp.MustCompile(`[a-z0-9]+`)

	pythonKeywords = strings.Fields(`False None True and as assert async await break class continue def del elif
		else except finally for from global if import in is lambda nonlocal not or pass raise return try while
		with yield __debug__`)

	// These are in Unicode's order from α, which has the final sigma before the usual one.
	greekLetters = strings.Fields(`alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi
		omicron pi rho sigma sigma tau upsilon phi chi psi omega`)
)

func reserved(name string) bool {
	return tree.IsReserved(name) || name == "pi" || slices.Contains(pythonKeywords, name)
}

// spell makes an identifier of a column's words, or of its position if none can be spelt in ASCII.
func spell(column string, position int) string {
	if identifier.MatchString(column) {
		return column
	}
	var text strings.Builder
	for _, r := range strings.ToLower(norm.NFKD.String(column)) {
		switch {
		case 'α' <= r && r <= 'ω':
			text.WriteString(" " + greekLetters[r-'α'] + " ")
		case r == '%':
			text.WriteString(" pct ")
		case !unicode.Is(unicode.Mn, r): // NFKD has made each accent a mark of its own.
			text.WriteRune(r)
		}
	}
	switch name := strings.Join(asciiWord.FindAllString(text.String(), -1), "_"); {
	case name == "":
		return "x" + strconv.Itoa(position)
	case !identifier.MatchString(name):
		return "x" + name
	default:
		return name
	}
}
