package curves

type entry struct {
	name string
	// formula is of x, and every other name in it is a parameter. After a semicolon may come
	// a longer spelling, for tables on which the first has no value, such as those with a dose of 0.
	formula string
	// conditions must hold for the name to be true, or choose among equal forms. Each is a chain such as k1 > k2 > 0,
	// or names the place of a peak, which the rows must show.
	conditions string
}

// table has the curves that the catalogues of curve-fitting tools agree on, each in its shortest usual spelling.
var table = []entry{
	{"proportional", "a*x", ""},
	{"straight line", "a*x + b", ""},
	{"quadratic", "a*x^2 + b*x + c", ""},
	{"cubic", "a*x^3 + b*x^2 + c*x + d", ""},
	{"logarithm", "a*log(x) + b", ""},
	{"shifted logarithm", "a*log(x - x0) + b", ""},

	{"power law", "a*x^n", ""},
	{"power law with offset", "a*x^n + c", ""},
	{"shifted power law", "a*(x - x0)^n", ""},
	{"power law to a critical point", "a*(xc - x)^n", ""},
	{"power law with exponential cutoff", "a*x^n*exp(-k*x)", "k > 0"},

	{"inverse proportion", "a/x", ""},
	{"reciprocal with offset", "a/x + c", ""},
	{"hyperbola", "a/(x - x0)", ""},
	{"hyperbola with offset", "a/(x - x0) + c", ""},
	{"line plus reciprocal", "a*x + b/x + c", ""},
	{"rational, linear over quadratic", "(a*x + b)/(x^2 + c*x + d)", ""},
	{"rational, quadratic over linear", "a*x + b + c/(x - x0)", ""},
	{"rational, quadratic over quadratic", "(a*x^2 + b*x + c)/(x^2 + d*x + e)", ""},

	{"exponential growth", "A*exp(k*x)", "k > 0"},
	{"exponential growth with offset", "A*exp(k*x) + c", "k > 0"},
	{"exponential decay", "A*exp(-k*x)", "k > 0"},
	{"exponential approach to a plateau", "A*exp(-k*x) + plateau", "k > 0"},
	{"exponential rise to a limit", "A*(1 - exp(-k*x))", "k > 0"},
	{"exponential decay on a line", "A*exp(-k*x) + b*x + c", "k > 0"},
	{"two exponential decays", "A1*exp(-k1*x) + A2*exp(-k2*x)", "k1 > k2 > 0"},
	{"two exponential decays with plateau", "A1*exp(-k1*x) + A2*exp(-k2*x) + plateau", "k1 > k2 > 0"},
	{"three exponential decays", "A1*exp(-k1*x) + A2*exp(-k2*x) + A3*exp(-k3*x)", "k1 > k2 > k3 > 0"},
	{"Bateman", "A*(exp(-ke*x) - exp(-ka*x))", "ka > ke > 0"},
	{"Ricker", "a*x*exp(-k*x)", "k > 0"},
	{"stretched exponential", "A*exp(-(x/tau)^beta)", "tau > 0, beta > 0"},
	{"Arrhenius", "A*exp(-B/x)", ""},
	{"Antoine or Vogel-Fulcher-Tammann", "A*exp(B/(x - T0))", ""},

	{"Michaelis-Menten", "Vmax*x/(Km + x)", "Km > 0"},
	{"Michaelis-Menten plus a line", "Vmax*x/(Km + x) + b*x", "Km > 0"},
	{"two-site binding", "Bmax1*x/(Kd1 + x) + Bmax2*x/(Kd2 + x)", "Kd2 > Kd1 > 0"},
	{"substrate inhibition", "Vmax*x/(Km + x + x^2/Ki)", "Km > 0, Ki > 0"},
	{"Hill", "Vmax/(1 + (K/x)^n); Vmax*x^n/(K^n + x^n)", "K > 0, n > 0"},
	{"Hill inhibition", "top/(1 + (x/IC50)^n)", "IC50 > 0, n > 0"},
	{"four-parameter logistic", "A/(1 + (x/EC50)^n) + c", "EC50 > 0, n > 0"},

	{"logistic", "A/(1 + exp(k*(x0 - x)))", ""},
	{"logistic with baseline", "A/(1 + exp(k*(x0 - x))) + c", "k > 0"},
	{"Gompertz", "A*exp(-exp(k*(x0 - x)))", ""},
	{"Gompertz with baseline", "A*exp(-exp(k*(x0 - x))) + c", ""},
	{"Richards", "A/(1 + exp(k*(x0 - x)))^m", "m > 0"},
	{"Chapman-Richards", "A*(1 - exp(-k*x))^m", "k > 0, m > 0"},
	{"Weibull", "A*(1 - exp(-(x/scale)^shape))", "scale > 0, shape > 0"},
	{"Weibull with baseline", "A*exp(-(x/scale)^shape) + c", "scale > 0, shape > 0"},
	{"hyperbolic tangent", "A*tanh(k*x)", "k > 0"},
	{"error-function step", "A*erf((x - mu)/w) + c", "w > 0"},

	{"Gaussian peak", "A*exp(-((x - mu)/w)^2)", "w > 0, peak at mu"},
	{"Gaussian peak with baseline", "A*exp(-((x - mu)/w)^2) + c", "w > 0, peak at mu"},
	{"Gaussian peak on a line", "A*exp(-((x - mu)/w)^2) + b*x + c", "w > 0, peak at mu"},
	{"two Gaussian peaks", "A1*exp(-((x - mu1)/w1)^2) + A2*exp(-((x - mu2)/w2)^2)",
		"mu2 > mu1, w1 > 0, w2 > 0, peak at mu1, peak at mu2"},
	{"two Gaussian peaks with baseline", "A1*exp(-((x - mu1)/w1)^2) + A2*exp(-((x - mu2)/w2)^2) + c",
		"mu2 > mu1, w1 > 0, w2 > 0, peak at mu1, peak at mu2"},
	{"Lorentzian peak", "A/(1 + ((x - x0)/gamma)^2)", "gamma > 0, peak at x0"},
	{"Lorentzian peak with baseline", "A/(1 + ((x - x0)/gamma)^2) + c", "gamma > 0, peak at x0"},
	{"log-normal peak", "A*exp(-(log(x/mode)/w)^2)", "mode > 0, w > 0, peak at mode"},
	{"log-normal peak with baseline", "A*exp(-(log(x/mode)/w)^2) + c", "mode > 0, w > 0, peak at mode"},
	{"driven resonance", "A/sqrt((x^2 - x0^2)^2 + (gamma*x)^2)", "x0 > 0, gamma > 0"},

	{"sine wave", "A*sin(omega*x + phi)", "omega > 0"},
	{"sine wave with offset", "A*sin(omega*x + phi) + c", "omega > 0"},
	{"sine wave on a line", "A*sin(omega*x + phi) + b*x + c", "omega > 0"},
	{"damped wave", "A*exp(-k*x)*sin(omega*x + phi)", "k > 0, omega > 0"},
	{"damped wave with offset", "A*exp(-k*x)*sin(omega*x + phi) + c", "k > 0, omega > 0"},
}
