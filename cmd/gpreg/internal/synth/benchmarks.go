package synth

// Benchmark is a well-known formula with its usual ranges.
type Benchmark struct {
	Name      string `json:"name" csv:"name"`
	Target    string `json:"target" csv:"target"`
	Formula   string `json:"formula" csv:"formula"`
	Variables string `json:"variables" csv:"variables"` // as ParseVariable reads them, separated by spaces
	Source    string `json:"source" csv:"source"`
}

// Benchmarks lists the benchmarks by family. Some were published on grids, but all are drawn at random here.
// The ranges of the laws of physics are gpreg's own, in SI units.
func Benchmarks() []Benchmark {
	const (
		nguyen   = "Nguyen et al. 2011"
		keijzer  = "Keijzer 2003"
		friedman = "Friedman 1991"

		cube    = "x1=0:1 x2=0:1 x3=0:1 x4=0:1 x5=0:1 x6=0:1 x7=0:1 x8=0:1 x9=0:1 x10=0:1"
		circuit = "x1=0:100 x2=125.66370614359172:1759.2918860102841 x3=0:1 x4=1:11" // x2 runs from 40 pi to 560 pi
	)
	return []Benchmark{
		{"nguyen-1", "y", "x^3 + x^2 + x", "x=-1:1", nguyen},
		{"nguyen-2", "y", "x^4 + x^3 + x^2 + x", "x=-1:1", nguyen},
		{"nguyen-3", "y", "x^5 + x^4 + x^3 + x^2 + x", "x=-1:1", nguyen},
		{"nguyen-4", "y", "x^6 + x^5 + x^4 + x^3 + x^2 + x", "x=-1:1", nguyen},
		{"nguyen-5", "y", "sin(x^2)*cos(x) - 1", "x=-1:1", nguyen},
		{"nguyen-6", "y", "sin(x) + sin(x + x^2)", "x=-1:1", nguyen},
		{"nguyen-7", "y", "log(x + 1) + log(x^2 + 1)", "x=0:2", nguyen},
		{"nguyen-8", "y", "sqrt(x)", "x=0:4", nguyen},
		{"nguyen-9", "y", "sin(x1) + sin(x2^2)", "x1=0:1 x2=0:1", nguyen},
		{"nguyen-10", "y", "2*sin(x1)*cos(x2)", "x1=0:1 x2=0:1", nguyen},
		{"nguyen-11", "y", "x1^x2", "x1=0:1 x2=0:1", nguyen},
		{"nguyen-12", "y", "x1^4 - x1^3 + x2^2/2 - x2", "x1=0:1 x2=0:1", nguyen},

		{"keijzer-1", "y", "0.3*x*sin(2*pi*x)", "x=-1:1", keijzer},
		{"keijzer-4", "y", "x^3*exp(-x)*cos(x)*sin(x)*(sin(x)^2*cos(x) - 1)", "x=0:10", keijzer},
		{"keijzer-5", "y", "30*x1*x3/((x1 - 10)*x2^2)", "x1=-1:1 x2=1:2 x3=-1:1", keijzer},
		{"keijzer-9", "y", "log(x + sqrt(x^2 + 1))", "x=0:100", keijzer},
		{"keijzer-11", "y", "x1*x2 + sin((x1 - 1)*(x2 - 1))", "x1=-3:3 x2=-3:3", keijzer},
		{"keijzer-14", "y", "8/(2 + x1^2 + x2^2)", "x1=-3:3 x2=-3:3", keijzer},
		{"keijzer-15", "y", "x1^3/5 + x2^3/2 - x2 - x1", "x1=-3:3 x2=-3:3", keijzer},

		{"pagie-1", "y", "1/(1 + x1^-4) + 1/(1 + x2^-4)", "x1=-5:5 x2=-5:5", "Pagie and Hogeweg 1997"},

		{"friedman-1", "y", "10*sin(pi*x1*x2) + 20*(x3 - 0.5)^2 + 10*x4 + 5*x5", cube, friedman},
		{"friedman-2", "y", "sqrt(x1^2 + (x2*x3 - 1/(x2*x4))^2)", circuit, friedman},
		{"friedman-3", "y", "atan((x2*x3 - 1/(x2*x4))/x1)", circuit, friedman},

		{"kepler", "T", "2*pi*sqrt(a^3/(6.6743e-11*M))", "a=1e10:1e13:log M=1e29:1e31:log", "Kepler's third law"},
		{"gravity", "F", "6.6743e-11*m1*m2/r^2", "m1=1e22:1e25:log m2=1e22:1e25:log r=1e8:1e9", "Newton's law of gravitation"},
		{"pendulum", "T", "2*pi*sqrt(L/g)", "L=0.1:2 g=1.6:25", "Huygens's law of the pendulum"},
		{"ideal-gas", "P", "8.314462618*n*T/V", "n=0.5:5 T=200:600 V=0.01:0.1", "Clapeyron's ideal gas law"},
		{"relativity", "m", "m0/sqrt(1 - (v/299792458)^2)", "m0=1:5 v=0:2.8e8", "Lorentz's factor"},
		{"snell", "theta2", "asin(n1*sin(theta1)/n2)", "n1=1:1.3 n2=1.3:2.4 theta1=0:1.5", "Snell's law of refraction"},
	}
}
