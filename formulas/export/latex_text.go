package export

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/gpreg/gpreg/internal/shell"
)

var (
	// In Unicode's order from α. LaTeX has no omicron, and only the capitals that differ from Latin ones.
	greek = strings.Fields(`alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi
		- pi rho varsigma sigma tau upsilon phi chi psi omega`)
	greekCapitals = strings.Fields("- - Gamma Delta - - - Theta - - Lambda - - Xi - Pi - - Sigma - Upsilon Phi - Psi Omega")

	accents = map[rune]string{
		0x300: "`", 0x301: "'", 0x302: "^", 0x303: "~", 0x304: "=", 0x306: "u", 0x307: ".",
		0x308: `"`, 0x30a: "r", 0x30b: "H", 0x30c: "v", 0x327: "c",
	}
	latexSymbols = map[rune]string{
		'#': `\#`, '%': `\%`, '&': `\&`, '_': `\_`, '–': "--{}", '—': "---{}",
		'ß': `\ss{}`, 'æ': `\ae{}`, 'Æ': `\AE{}`, 'ø': `\o{}`, 'Ø': `\O{}`, 'ł': `\l{}`, 'Ł': `\L{}`,
		'°': `\ensuremath{{}^\circ}`, '²': `\ensuremath{{}^2}`, '³': `\ensuremath{{}^3}`, 'µ': `\ensuremath{\mu}`,
		'·': `\ensuremath{\cdot}`, '×': `\ensuremath{\times}`, '±': `\ensuremath{\pm}`,
		'≤': `\ensuremath{\le}`, '≥': `\ensuremath{\ge}`, '≠': `\ensuremath{\ne}`, '€': "EUR", '£': "GBP",
	}
)

// latexText sets any text with plain pdfLaTeX's fonts. A character that they lack appears as its code.
func latexText(text string) string {
	var set strings.Builder
	for _, r := range norm.NFC.String(shell.Printable(text)) {
		switch parts := []rune(norm.NFD.String(string(r))); {
		case r == '-' && strings.HasSuffix(set.String(), "-"):
			set.WriteString("{}-") // Two hyphens would be set as a dash.
		case latexSymbols[r] != "":
			set.WriteString(latexSymbols[r])
		case strings.ContainsRune("\\{}$^~<>|\"`", r):
			fmt.Fprintf(&set, `\texttt{\symbol{%d}}`, r) // only this font has all of ASCII
		case r <= unicode.MaxASCII:
			set.WriteRune(r)
		case len(parts) == 2 && parts[0] <= unicode.MaxASCII && accents[parts[1]] != "":
			fmt.Fprintf(&set, `\%s{%c}`, accents[parts[1]], parts[0])
		case 'α' <= r && r <= 'ω' && greek[r-'α'] != "-":
			fmt.Fprintf(&set, `\ensuremath{\%s}`, greek[r-'α'])
		case 'Α' <= r && r <= 'Ω' && greekCapitals[r-'Α'] != "-":
			fmt.Fprintf(&set, `\ensuremath{\%s}`, greekCapitals[r-'Α'])
		default:
			fmt.Fprintf(&set, "[%U]", r)
		}
	}
	return set.String()
}

var quotation = regexp.MustCompile(`"(\\.|[^"\\])*"|[^"]+`)

// latexProse is latexText for a sentence in which the user's text stands in Go's quotes.
func latexProse(text string) string {
	return quotation.ReplaceAllStringFunc(text, func(part string) string {
		if inner, err := strconv.Unquote(part); err == nil {
			return "``" + latexText(inner) + "''"
		}
		return latexText(part)
	})
}

var (
	// A stem and a subscript, as in x1 and T_max.
	subscripted = regexp.MustCompile(`^([A-Za-z]+)(?:(\d*)|_([A-Za-z][A-Za-z0-9]*))$`)
	identifier  = regexp.MustCompile(`^[A-Za-z_]\w*$`)
)

func latexName(name string) string {
	if name == "lambda_" {
		return `\lambda`
	}
	parts := subscripted.FindStringSubmatch(name)
	switch {
	case parts == nil || len(parts[1]) > 1 && !slices.Contains(slices.Concat(greek, greekCapitals), parts[1]):
		return `\mathrm{` + strings.ReplaceAll(name, "_", `\_`) + "}"
	case len(parts[1]) > 1:
		parts[1] = `\` + parts[1]
	}
	if subscript := parts[2] + parts[3]; len(parts[3]) > 1 {
		return parts[1] + `_{\mathrm{` + subscript + "}}"
	} else if subscript != "" {
		return parts[1] + "_{" + subscript + "}"
	}
	return parts[1]
}

func latexTarget(column string) string {
	if identifier.MatchString(column) {
		return latexName(column)
	}
	return `\text{` + latexText(column) + "}"
}
