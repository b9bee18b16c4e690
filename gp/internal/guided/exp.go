package guided

import (
	"os"
	"strconv"
	"strings"
)

var expFlags = func() map[string]float64 {
	m := map[string]float64{}
	for _, kv := range strings.Fields(os.Getenv("EXP")) {
		k, v, _ := strings.Cut(kv, "=")
		m[k], _ = strconv.ParseFloat(v, 64)
	}
	return m
}()

func exp(name string, def float64) float64 {
	if v, ok := expFlags[name]; ok {
		return v
	}
	return def
}

var (
	xMotif    = exp("motif", 0.5)
	xHome     = exp("home", 1)
	xLong     = exp("long", 1)
	xReseed   = exp("reseed", 0.15)
	xRows     = exp("rows", 1)
	xReduce   = exp("reduce", 0.5)
	xRedSize  = exp("redsize", 0.7)
	xDeep     = exp("deep", 0.45)
	xLib      = exp("lib", 2)
	xFitBar   = exp("fitbar", 1.05)
	xPruneBar = exp("prunebar", 1)
	xPruneAt  = exp("pruneat", 0.7)
	xTol      = exp("tol", 1)
	xCaut     = exp("caut", 1)
	xGuided   = exp("guided", 0.4)
	xKids     = exp("kids", 130000)
	xIslands  = exp("islands", 16)
	xLow      = exp("low", 0.07)
	xGain     = exp("gain", 0.3)
	xVisit    = exp("visit", 0.2)
	xSub      = exp("sub", 1)
)
