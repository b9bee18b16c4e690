package guided

import "math"

// addRestarts has the fitter's last form, which is at an index, fitted from more starts. Descent cannot carry a pole
// across a row or a wave across a cycle, so each start moves some of the numbers inside terms at random.
func (is *island) addRestarts(index int) {
	task := is.fitter.Tasks[index]
	inner := int(task.Free - task.Linear)
	for i := 0; i < is.breadth.restarts && inner > 0; i++ {
		parameters, start := is.fitter.Restart()
		for range 1 + is.below(inner) {
			j := int(task.Linear) + is.below(inner)
			switch given := *parameters[j].Value(); {
			case parameters[j].Factor != nil:
				start[j] = given + is.normal()
			case parameters[j].IsPhase:
				start[j] = 2 * math.Pi * is.uniform()
			default:
				start[j] = given * is.sign(restartFlipChance) * pick(&is.random, restartGains...)
			}
		}
	}
}
