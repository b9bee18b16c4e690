package export

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/gpreg/gpreg/tree"
)

var c = &language{
	syntax: syntax{
		operators: usualOperators(strings.ToLower, operators{
			tree.Pow: "pow({a}, {b})", tree.Min: "lesser({a}, {b})", tree.Max: "greater({a}, {b})", tree.Abs: "fabs({a})",
			tree.Step: "atleast({a}, 0.0)",
		}),
		number: decimal, power: powerKeepingNaN("raised({a}, {b})"), finite: "checked({a})",
	},
	helpers:   cHelpers,
	reserved:  func(name string) bool { return cWords(name) || cMacros.MatchString(name) },
	quote:     cString,
	read:      map[kind]string{numbers: "present({name})", supplied: "checked({name})"},
	indicator: "indicator({words}, {level}, (const char *[]){{levels}, NULL})",
	file:      cFile,
}

var (
	cWords = among(`alignas alignof asm auto bool break case char const constexpr continue default do double else enum
		extern false float for goto if inline int long nullptr register restrict return short signed sizeof static
		static_assert struct switch thread_local true typedef typeof typeof_unqual union unsigned void volatile while
		predict results pow fabs errno math_errhandling stdin stdout stderr linux unix i386 near far NAN INFINITY NULL
		EOF BUFSIZ MAXFLOAT HUGE DOMAIN SING OVERFLOW UNDERFLOW TLOSS PLOSS L_tmpnam L_ctermid L_cuserid P_tmpdir`)
	cMacros = regexp.MustCompile(`^(M_(E|PI|LN|LOG|SQRT|[12]_)|FP_|HUGE_VAL|MATH_ERR|SEEK_|SNAN|RENAME_|` +
		`(FOPEN|FILENAME|TMP)_MAX)`)
)

// cString uses octal escapes, which unlike hexadecimal ones cannot swallow what follows, and breaks up trigraphs.
func cString(text string) string {
	var literal strings.Builder
	for i, r := range text {
		switch {
		case r == '"' || r == '\\' || r == '?' && i > 0 && text[i-1] == '?':
			literal.WriteString(`\` + string(r))
		case strconv.IsPrint(r):
			literal.WriteRune(r)
		default:
			for _, b := range []byte(string(r)) {
				fmt.Fprintf(&literal, `\%03o`, b)
			}
		}
	}
	return `"` + literal.String() + `"`
}

func cFile(p *program) (string, error) {
	parameters := list(p.inputs(), func(v *value) string {
		if v.kind == words || v.kind == dates {
			return "const char *" + v.name
		}
		return "double " + v.name
	})
	about, head := "Returns NAN", "double predict("+cmp.Or(parameters, "void")+")"
	end := "    return " + p.printer.value(p.results[0].Tree).text + ";\n"
	if len(p.results) > 1 {
		about, end = "Sets results to "+p.order()+", with NAN", ""
		head = fmt.Sprintf("void predict(%sdouble results[%d])", strings.TrimPrefix(parameters+", ", ", "), len(p.results))
		for i, r := range p.results {
			end += fmt.Sprintf("    results[%d] = %s;\n", i, p.printer.value(r.Tree).text)
		}
	}
	body := "// " + about + " where there is no prediction. Pass NAN or NULL for a missing value.\n" + p.parameters("   ") +
		head + "\n{\n" + p.lines("    {name} = {value};", "    const double {name} = {value};", "//") + end + "}\n"
	code, includes := strings.Join(append(p.helpersOf(body), body), "\n\n"), ""
	for _, header := range [][2]string{{"ctype", "toupper("}, {"math", ""}, {"stdio", "sscanf("}, {"string", "strcmp("}} {
		if strings.Contains(bare(code), header[1]) {
			includes += "#include <" + header[0] + ".h>\n"
		}
	}
	const advice = "// This is C99. Link with -lm, and leave out -ffast-math, which loses NAN.\n\n"
	return p.header("//") + advice + includes + "\n" + code, nil
}

var cHelpers = map[string]string{
	"checked": `static double checked(double x) { return isfinite(x) ? x : NAN; }`,
	"raised":  `static double raised(double x, double y) { return isnan(x) || isnan(y) ? NAN : pow(x, y); }`,
	"lesser":  `static double lesser(double a, double b) { return isnan(a) || a < b ? a : b; }`,
	"greater": `static double greater(double a, double b) { return isnan(a) || a > b ? a : b; }`,
	"compare": `static double {name}(double a, double b) { return isnan(a) || isnan(b) ? NAN : a {symbol} b; }`,
	"both":    `static double both(double a, double b) { return a == 0 || b == 0 ? 0 : isnan(a) || isnan(b) ? NAN : 1; }`,
	"either":  `static double either(double a, double b) { return fabs(a) > 0 || fabs(b) > 0 ? 1 : a + b; }`,
	"matches": `
static double matches(const char *cell, const char *word) { return cell && *cell ? strcmp(cell, word) == 0 : NAN; }`,
	"present": `
static double present(double x)
{
    static const double missing[] = {{numbers}, INFINITY, -INFINITY};
    for (unsigned i = 0; i < sizeof missing / sizeof *missing; i++)
        if (x == missing[i])
            return NAN;
    return x;
}`,
	"alike": `
static int alike(const char *a, const char *b)
{
    while (*a && toupper((unsigned char)*a) == toupper((unsigned char)*b))
        a++, b++;
    return *a == *b;
}`,
	"indicator": `
// Case matters only where it tells two levels apart.
static double indicator(const char *word, const char *level, const char **levels)
{
    int found = 0;
    for (; word && *levels; levels++) {
        if (strcmp(word, *levels) == 0)
            return strcmp(word, level) == 0;
        found += alike(word, *levels);
    }
    return found == 1 ? alike(word, level) : NAN;
}`,
	"filled": `
static const char *filled(const char *cell)
{
    static const char *usual[] = {{blanks}, NULL};
    static const char *missing[] = {{missing}, NULL};
    for (int i = 0; cell && usual[i]; i++)
        if (alike(cell, usual[i]))
            return NULL;
    for (int i = 0; cell && missing[i]; i++)
        if (strcmp(cell, missing[i]) == 0)
            return NULL;
    return cell;
}`,
	"days1970": `
// Reads 2024-01-31, 2024-01-31 12:30:00 or 12:30:00, in UTC. Any other text has no value.
static double days1970(const char *text)
{
    static const double missing[] = {{dates}, NAN};
    static const int lengths[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    int year = 1970, month = 1, day = 1, hour = 0, minute = 0, read = 0;
    double second = 0;
    if (!text || !*text)
        return NAN;
    if (sscanf(text, "%*4d-%*2d-%*2d%n", &read) == 0 && read && sscanf(text, "%d-%d-%d", &year, &month, &day) == 3)
        text += read + (text[read] == 'T');
    if (sscanf(text, "%2d:%2d%n:%lf%n", &hour, &minute, &read, &second, &read) >= 2)
        text += read;
    const int leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    if (text[*text == 'Z'] || month < 1 || month > 12 || day < 1 || day > lengths[month - 1] + (month == 2 && leap))
        return NAN;
    year -= month < 3;
    day += 365 * year + year / 4 - year / 100 + year / 400 + (153 * ((month + 9) % 12) + 2) / 5 - 719469;
    const double days = (86400.0 * day + 3600 * hour + 60 * minute + second) / 86400;
    for (int i = 0; !isnan(missing[i]); i++)
        if (days == missing[i])
            return NAN;
    return days;
}`,
}
