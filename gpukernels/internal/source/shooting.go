package source

import (
	"strings"

	"github.com/gpreg/gpreg/gpukernels/internal/layout"
	"github.com/gpreg/gpreg/internal/dynamics"
)

var shootingConstants = []constant{
	{"TileSteps", layout.TileSteps}, {"ColumnSlots", layout.ColumnSlots},
	{"ConstantOperand", layout.ConstantOperand}, {"NoOperand", layout.NoOperand},

	{"MostPasses", dynamics.MostPasses}, {"SettledNats", dynamics.SettledNats}, {"Optimism", dynamics.Optimism},
	{"Ridge", dynamics.Ridge}, {"RidgeGrowth", dynamics.RidgeGrowth}, {"MostRidge", dynamics.MostRidge},
	{"LeastDiagonal", dynamics.LeastDiagonal}, {"MostGrowth", dynamics.MostGrowth},
	{"LeastRatio", dynamics.LeastRatio}, {"MostRatio", dynamics.MostRatio},
}

// shootingHeader has the constants and the structs that the host shares with the kernel that fits systems.
func shootingHeader() string {
	var h strings.Builder
	h.WriteString("#pragma once\ntypedef short int16;\ntypedef unsigned short uint16;\ntypedef unsigned uint32;\n")
	h.WriteString("typedef double float64;\n")
	writeConstants(&h, shootingConstants)
	writeStruct[layout.Operation](&h, "__align__(16) ") // so that it is one load
	writeStruct[layout.Shot](&h, "")
	writeStruct[dynamics.Scoring](&h, "")
	return h.String()
}
