package sparse

// These numbers tune the search. They were set by trial, so a comment gives the purpose of each.

// Products and their prices.
const (
	mostSteps, longestStep, highestPower = 1536, 5, 10
	termNats, degreeNats                 = 6, 0.7 // the best of thousands of products gains about this much by chance
)

// Stepwise regression.
const (
	mostTerms, rowsPerTerm = 14, 4
	mostInBlock            = 56  // terms, before any are eliminated
	mostAfterBlock         = 8   // and after, unless they fit exactly; the rest would crowd out the right ones
	loneAtomsChance        = 0.3 // that a block starts with the atoms themselves
	blockPrice             = 2   // times the usual price of a term
	exactGrowth            = 1e6 // a term whose loss would raise the squared error so many times is part of an exact fit
	mostColumns            = mostInBlock + mostLayers*(mostTerms+2)

	mostRounds, roundsPerExchange = 24, 4
	patience, leastGain           = 4, 2 // rounds that may gain fewer nats
	mostFunctions                 = 4    // in a product that is found from logarithms
	shortlist                     = 2    // steps from each term that are scored again in float64
)

// Weights.
const (
	freedom      = 4     // of the Student's t that weighs the rows; with less, a fit clings to the rows that it has
	leastFreedom = 1e-4  // of a row that a fit passes through
	rounding     = 1e-14 // the relative error of float64 after a few operations
	leastNovelty = 1e-9  // the share of its squares that a regressor must add to the earlier ones
	tiny, huge   = 1e-140, 1e70

	exactShare, exactError = 0.75, 1e-8 // an exact fit has so many rows at their rounding, and within this of the target
	sharpNats              = 14         // for each row, which is three digits
)

// Peeling.
const (
	mostLayers             = 3
	gapPower               = 1.5    // the odds of a cut go as this power of its gap in worth
	noCutOdds, noCutGap    = 0.2, 4 // taking off nothing has a share of the others' odds, and those of this gap a row
	layerDelay, mostCredit = 3, 2   // a fit waits to be peeled, and less by the nats that it gained on each row
	lostNats               = 2      // that a row costs beyond its parent's mean, if it cannot be inverted
	leastAgreeing          = 0.75   // the share of the rows on which a function must have the right sign

	// A peeled coefficient is biased by what is missing, so its error is raised by a random factor up to mostDoubt.
	mostDoubt, roundingReach = 30, 3 // it is rounded within so many errors
	guessError               = 0.2   // the relative error of the guessed coefficient of a function
	plainError               = 0.15  // the most error of a power that is taken for the function's own
)
