package ode

// How a generation spends its effort. None of these changes what is the best system, only how soon it is found.
const (
	tasks    = 8
	climbers = 3 // of the tasks; the others start from the archive
	// A task's parent has a rank in the archive of a uniform share to this power.
	rankPower = 4

	// The chances that a task does each of these.
	loosenChance  = 0.3  // allows for larger disturbances than its parent needs, so that it can leave that path
	familyChance  = 0.7  // scans functions as well as monomials
	forcingChance = 0.15 // scans functions of the time
	flowChance    = 0.3  // adds a term to one rate and takes it from another
	dropChance    = 0.35 // takes out a given term to make room for that
	retryChance   = 0.1  // tries a given system that has been fitted before
	inferChance   = 0.3  // infers the noise of a system that is not among the best

	mutants   = 3 // of a rate, beside the scan
	beamWidth = 6
	// A scan offers the subsets within nearNats of its best, and the first few of any size that are not hopeless.
	nearNats, subsetsOfEachSize = 15, 2
	// A task fits so many of its screened children in full, if they come within reachNats of their parent.
	fullFits, reachNats = 2, 12

	// An exact system is the answer once it has stood for so many generations against shorter ones.
	solvedAfter = 4
	// Patience is how many generations without an improvement end a run with no limits.
	Patience = 40
)
