package datasets

import (
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// ReadTSPLIB reads a TSPLIB file of TYPE TSP or ATSP. Its EDGE_WEIGHT_TYPE may be EUC_2D,
// EUC_3D, CEIL_2D, MAN_2D, MAN_3D, MAX_2D, MAX_3D, ATT, GEO, or EXPLICIT with any
// of the nine matrix formats.
//
// Errors give name, the line and a remedy.
func ReadTSPLIB(name string, source io.Reader) (*Cities, error) {
	p := tsplibParser{header: map[string]string{}}
	if err := readInstance(name, source, p.parse); err != nil {
		return nil, err
	}
	return &p.Cities, nil
}

type tsplibParser struct {
	*instanceText
	Cities
	header map[string]string
}

const (
	weightTypeKey     = "EDGE_WEIGHT_TYPE"
	weightFormatKey   = "EDGE_WEIGHT_FORMAT"
	coordinateSection = "NODE_COORD_SECTION"
	weightSection     = "EDGE_WEIGHT_SECTION"
)

var keywordLine = regexp.MustCompile(`^([A-Za-z]\w*)\s*(:?)\s*(.*)$`)

func (p *tsplibParser) parse(text *instanceText) {
	p.instanceText = text
	for p.words != nil && !strings.EqualFold(p.text, "EOF") {
		parts := keywordLine.FindStringSubmatch(p.text)
		if parts == nil {
			p.failStrayLine()
		}
		key, hasColon, value := strings.ToUpper(parts[1]), parts[2] != "", parts[3]
		if strings.HasSuffix(key, "_SECTION") {
			p.readSection(key, value)
		} else {
			p.readEntry(key, value, hasColon)
		}
	}
	if p.Labels == nil {
		p.failf("the file ends without its %s; add it, or check that the file is complete", p.neededSection())
	}
}

func (p *tsplibParser) failStrayLine() {
	if len(p.header) == 0 {
		p.failf("%.40q is not how a TSPLIB file starts; "+
			"it needs lines such as DIMENSION: 52 and EDGE_WEIGHT_TYPE: EUC_2D, then a %s", p.text, coordinateSection)
	}
	p.failf("%.40q is not of the form KEYWORD: value; delete it, or put %s above the numbers", p.text, p.neededSection())
}

// readEntry reads a line of the header. Only a value's first word counts, since
// published files have remarks after it.
func (p *tsplibParser) readEntry(key, text string, hasColon bool) {
	value := ""
	if words := strings.Fields(text); len(words) > 0 {
		value = strings.ToUpper(words[0])
	}
	switch key {
	case "TYPE":
		p.checkType(value)
	case "DIMENSION":
		p.Count = p.wholeNumber(value, key, 1)
	case weightTypeKey:
		if p.metric = metrics[value]; p.metric.distance == nil && value != "EXPLICIT" {
			p.failf("%s %.40q is not supported; use EXPLICIT or one of %s", key, value, listKeys(metrics))
		}
	case weightFormatKey:
		if _, known := matrixFormats[value]; !known && value != "FUNCTION" {
			p.failf("%s %.40q is not supported; use one of %s", key, value, listKeys(matrixFormats))
		}
	default: // Other entries do not bear on distances.
		if !hasColon && key != "NAME" && key != "COMMENT" {
			p.failStrayLine()
		}
		value = ""
	}
	if earlier, repeated := p.header[key]; repeated && earlier != value {
		p.failf("%s was %s above and is %s here; delete one of them", key, earlier, value)
	}
	p.header[key] = value
	p.advance()
}

func (p *tsplibParser) checkType(value string) {
	switch value {
	case "TSP", "ATSP":
		return
	case "TOUR":
		p.failf("TYPE TOUR is a solution, not a problem; give the .tsp file that it belongs to")
	}
	if strings.ContainsAny(value, ",;") {
		p.failf("%.40q looks like a row of CSV; save the file with spaces or tabs between its words", p.text)
	}
	p.failf("TYPE %.40q is not the travelling-salesman problem; give a file of TYPE TSP or ATSP", value)
}

func (p *tsplibParser) neededSection() string {
	if p.header[weightTypeKey] == "EXPLICIT" {
		return weightSection
	}
	return coordinateSection
}

// readSection reads from a section's title up to the next keyword.
func (p *tsplibParser) readSection(title, rest string) {
	if title != coordinateSection && title != weightSection && title != "DISPLAY_DATA_SECTION" {
		p.failf("%.40s is not supported; delete the section to solve the problem without it", title)
	}
	for _, key := range []string{"DIMENSION", weightTypeKey} {
		if p.header[key] == "" {
			p.failf("there is no %s above %s; add it to the header", key, title)
		}
	}
	switch needed := title == p.neededSection(); {
	case rest != "":
		p.failf("%.40q follows %s; start the numbers on the next line", rest, title)
	case needed && p.Labels != nil:
		p.failf("this is a second %s; delete one of them", title)
	case needed && title == coordinateSection:
		p.readCoordinates()
	case needed:
		p.readMatrix()
	case title == weightSection:
		p.failf("%s would be ignored with %s %s; make that EXPLICIT, or delete the section",
			title, weightTypeKey, p.header[weightTypeKey])
	default:
		p.readDisplay()
	}
}

// advanceInSection moves to the next line, and reports whether it is one of data.
func (p *tsplibParser) advanceInSection() bool {
	if p.advance(); p.words == nil {
		return false
	}
	word := strings.ToUpper(p.words[0])
	return word != "EOF" && !strings.HasSuffix(word, "_SECTION") && !strings.Contains(p.text, ":")
}

func listKeys[V any](table map[string]V) string {
	return strings.Join(slices.Sorted(maps.Keys(table)), ", ")
}
