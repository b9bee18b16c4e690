package units

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/gpreg/gpreg/formulas"
)

func wantUnit(t *testing.T, text, wantSI string, wantSize float64) {
	t.Helper()
	unit, err := Parse(text)
	if si, size := unit.SI(); err != nil || si.String() != wantSI || math.Abs(size/wantSize-1) > 1e-9 {
		t.Errorf("%q is %v %v (%v), want %v %s", text, size, si, err, wantSize, wantSI)
	}
	again, err := Parse(unit.String())
	if err != nil || !again.Matches(unit) || math.Abs(again.decades-unit.decades) > 1e-9 {
		t.Errorf("%q is written %q, which reads as %v (%v)", text, unit, again, err)
	}
}

type measure struct {
	si   string
	size float64
}

func TestSymbols(t *testing.T) {
	const energy, pressure = "kg*m^2/s^2", "kg/(m*s^2)"
	for text, want := range map[string]measure{
		"km": {"m", 1e3}, "dam": {"m", 10}, "dm": {"m", 0.1}, "nm": {"m", 1e-9}, "Mm": {"m", 1e6}, "fm": {"m", 1e-15},
		"kg": {"kg", 1}, "mg": {"kg", 1e-6}, "Gt": {"kg", 1e12}, "kDa": {"kg", 1.66053906892e-24},
		"ms": {"s", 1e-3}, "Myr": {"s", 3.15576e13}, "GHz": {"1/s", 1e9}, "mK": {"K", 1e-3}, "mL": {"m^3", 1e-6}, "mM": {"mol/m^3", 1},
		"N": {"kg*m/s^2", 1}, "kWh": {energy, 3.6e6}, "kcal": {energy, 4184}, "MeV": {energy, 1.602176634e-13}, "erg": {energy, 1e-7},
		"hPa": {pressure, 100}, "mbar": {pressure, 100}, "psi": {pressure, 6894.757293168}, "Torr": {pressure, 133.3223684211},
		"V": {"kg*m^2/(s^3*A)", 1}, "pF": {"s^4*A^2/(kg*m^2)", 1e-12}, "kohm": {"kg*m^2/(s^3*A^2)", 1e3}, "mS": {"s^3*A^2/(kg*m^2)", 1e-3},
		"nT": {"kg/(s^2*A)", 1e-9}, "mH": {"kg*m^2/(s^2*A^2)", 1e-3}, "mAh": {"s*A", 3.6}, "cP": {"kg/(m*s)", 1e-3}, "cSt": {"m^2/s", 1e-6},
		"mph": {"m/s", 0.44704}, "kn": {"m/s", 1852.0 / 3600}, "oz": {"kg", 0.028349523125}, "°F": {"K", 5.0 / 9},
		"%": {"1", 0.01}, "deg": {"1", math.Pi / 180}, "mrad": {"1", 1e-3}, "1": {"1", 1}, "-": {"1", 1},
		// Each of these could also be read as a prefix and a unit.
		"min": {"s", 60}, "cd": {"cd", 1}, "Pa": {pressure, 1}, "ft": {"m", 0.3048}, "mol": {"mol", 1}, "pc": {"m", 3.085677581491367e16},
	} {
		wantUnit(t, text, want.si, want.size)
	}
}

func TestSpellings(t *testing.T) {
	for want, spellings := range map[measure]string{
		{"m/s^2", 1}:                  "m/s^2|m/s2|m/s²|m/s/s|m s-2|m s^-2|m·s⁻²|m*s**-2|m.s-2|m s^(-2)|m s^{-2}| m / s^2 |N/kg|m/sec^2",
		{"m^2/(s^2*K)", 1}:            "J/(kg*K)|J/(kg K)|J/(kg·°C)|J/kg/K|J kg-1 K-1|J.kg-1.K-1|kJ/(t K)|(J/kg)/K",
		{"kg/m^3", 1e-9}:              "µg/m³|μg/m3|ug m-3|mcg/m^3|ng/L",
		{"K", 1}:                      "°C|ºC|℃|° C|degC|deg C|deg_C|degrees C|degrees Celsius|Celsius|kelvin",
		{"K", 5.0 / 9}:                "deg F|degrees F|Fahrenheit",
		{"1/s", 1}:                    "1/s|/s|s^-1|s-1|Hz|rad/s|per second",
		{"m", 1e3}:                    "1000 m|1000 m^(2)/m|1000 m ^ 2/m|10^3 m|1e3 m|1000m|kilometres|kilometer",
		{"m/s", 1 / 3.6}:              "km/h|km/hr|kph|km per hour|km h⁻¹",
		{"m^2", 1e-8}:                 "L/100km|L/(100 km)|l/100 km",
		{"kg", 1}:                     "kilograms|1000 grams",
		{"m^0.5", 1}:                  "m^0.5|m^(1/2)|m^1.5/m",
		{"kg/(m*s)", 1}:               "Pa s|Pa.s|Pa·s|N s/m^2",
		{"kg/(m*s^2)", 133.322387415}: "mmHg|mm Hg",
		{"1", 1}:                      "dimensionless|unitless|m/m|counts",
	} {
		for text := range strings.SplitSeq(spellings, "|") {
			wantUnit(t, text, want.si, want.size)
		}
	}
}

func TestRefusals(t *testing.T) {
	for cause, texts := range map[string]string{
		"unknown unit": "furlong|KM|kkg|kmin|m/parsnip|$|sin(m)",
		"ambiguous":    "J/kg K|J/kg*K|W/m2 K|J/(kg) K|m/s^(2) kg|Hz^1/2|(J/kg K)",
		"not a unit":   "|m/|m+s|m^s|(m|0|-m|m^1000|m//s|m^(0/0)",
	} {
		for text := range strings.SplitSeq(texts, "|") {
			if unit, err := Parse(text); err == nil || !strings.Contains(err.Error(), cause) {
				t.Errorf("%q gives %v and the error %v, want %q", text, unit, err, cause)
			}
		}
	}
}

func TestArithmeticKeepsSpellingsAndLeavesItsOperands(t *testing.T) {
	speed, _ := Parse("km/h")
	hour, _ := Parse("h")
	for want, got := range map[string]Unit{
		"km": speed.Times(hour, 1), "km/h^2": speed.Times(hour, -1), "h^2/km^2": speed.To(-2), "km/h": speed, "1": speed.Times(speed, -1),
	} {
		if got.String() != want {
			t.Errorf("got %v, want %s", got, want)
		}
	}
	if third := speed.To(1.0 / 3); !third.Times(third, 2).Matches(speed) || third.Matches(speed) || third.IsPure() {
		t.Errorf("%v is not a cube root of %v", third, speed)
	}
}

func TestInHeader(t *testing.T) {
	for header, want := range map[string]struct {
		text     string
		isSquare bool
	}{
		"r [km]": {"km", true}, "c[J/(kg K)]": {"J/(kg K)", true}, "mass (dry) [g]": {"g", true},
		"speed (m/s)": {"m/s", false}, "c (J/(kg K))": {"J/(kg K)", false}, "mass (dry) (g)": {"g", false},
		"r": {}, "[km]": {}, "(km)": {}, "r [km] max": {},
	} {
		if text, isSquare := InHeader(header); text != want.text || isSquare != want.isSquare {
			t.Errorf("%q gives %q and %v", header, text, isSquare)
		}
	}
}

func TestWordsAreNotPrefixedUnits(t *testing.T) {
	for _, word := range []string{"pt", "ct", "nt", "PS", "PH", "MM", "EC", "PC"} {
		if unit, err := Parse(word); err == nil {
			t.Errorf("%s is read as %v", word, unit.Dimension)
		}
	}
	wantUnit(t, "mV/pH", "kg*m^2/(s^3*A)", 1e-3)
	wantUnit(t, "pF", "s^4*A^2/(kg*m^2)", 1e-12)
	wantUnit(t, "Mt", "kg", 1e9)
}

func TestMeant(t *testing.T) {
	for header, want := range map[string]string{
		"oven [F],room [K]":                   "[°F K] []",
		"Temperatur [C],U [V]":                "[°C V] []",
		"ramp [C/min],T [C]":                  "[°C/min °C] []",
		"oven [C],mass [kg]":                  "[°C kg] [0]",
		"stored [C],U [V]":                    "[C V] [0]",
		"q1 [C],charge [C],r [m]":             "[C C m] []",
		"capacitance [F],area [m2],soil [pH]": "[F m2 pH] []",
		"inductance [pH],C2 [uF],heat [J/C] ": "[picohenry uF J/°C] []",
	} {
		var headings []Heading
		for name := range strings.SplitSeq(strings.TrimSpace(header), ",") {
			unit, _ := InHeader(name)
			headings = append(headings, Heading{name, unit})
		}
		if got := fmt.Sprint(Meant(headings)); got != want {
			t.Errorf("%s: got %s, want %s", header, got, want)
		}
	}
}

func TestScalesAgree(t *testing.T) {
	names, all := []string{"g", "kg", "mg", "angle", "turn"}, []Unit(nil)
	for _, text := range []string{"g", "kg", "mg", "deg", "rad"} {
		unit, _ := Parse(text)
		all = append(all, unit)
	}
	for text, want := range map[string]bool{
		"g + kg": false, "2*(g - kg)": false, "g + 5 + mg": false, "kg": false, "max(g, kg)": false, "g*sin(angle)": false,
		"g + 1000*kg": true, "g + mg/1e3": true, "sqrt(kg*mg)": true, "g^2/g + 1": true, "g*sin(turn)": true, "g*sin(pi*angle/180)": true,
	} {
		parsed, err := formulas.Parse(text, names)
		if err != nil || ScalesAgree(parsed, all, all[0]) != want {
			t.Errorf("%s in g: got %v and %v", text, !want, err)
		}
	}
}
