package guided

import "math"

// This file holds the numbers that tune the search; the weights of its moves are in moves.go. They were set by trial
// on benchmark laws, so a comment gives the purpose of a number and does not derive its value.
//
// A chance is a probability. Shares are the sectors of one roulette wheel, and a last case takes what they leave.
// A list is drawn from uniformly, so a repeated entry has more weight. A span is drawn from log-uniformly.
// A loss is a squared error as a share of the target's variance.

// The best loss so far stands in for the level of noise, which sets the mix of tasks and their rows.
const (
	exactLoss   = 1e-22 // a formula that is exact in float64
	nearlyExact = 1e-7  // below this, only float64 can tell whether a form is exact
	slightNoise = 1e-5
	clearNoise  = 3e-4
	heavyNoise  = 3e-3
	poorFit     = 0.03
	flatFront   = 0.8 // only noise is left if doubling the complexity leaves this share of the loss

	// These are the shares of tasks that evolve the archive. Noise needs its many rows, and exact laws need scouts.
	cleanArchiveShare, flatArchiveShare, noisyArchiveShare, poorArchiveShare = 0.25, 0.6, 0.82, 0.88
)

// The breadth of the work on each device. A card waits longer for each request, so its batches are larger.
var (
	cpuBreadth = breadth{
		islands: 16, firstShare: 0.125, generationsPerDelay: 3, scoutChildren: 600,
		scoutBatch: 32, archiveBatch: 32, fitRounds: math.MaxInt, scannedRows: 100,
	}
	cardBreadth = breadth{
		islands: 32, firstShare: 0.5, generationsPerDelay: 1, scoutChildren: 1024,
		scoutBatch: 64, archiveBatch: 256, fitRounds: 2, scannedRows: 24_000, restarts: 3,
	}
)

// Generations.
const (
	mostDoublings       = 8   // of the islands, in the first generations
	scoutsFirst         = 2   // generations that have only scouts, to give the archive something to evolve
	fewTasks            = 4   // with fewer islands, no task is merged late, and every such generation has a scout
	longDelay           = 4   // the generations by which a task of a long kind may be late
	workersPerHeadStart = 4   // for each so many threads, a late task starts one generation sooner
	patience            = 20  // generations without an improvement that end a run with no limits
	leastImprovement    = 1   // in nats of description length
	mostMembers         = 500 // of the archive, which is copied for every task

	// An exact fit of longSize nodes ends the run after longWait tasks without a shorter one, less waitDiscount.
	// The wait shrinks with the cube of the size, so the smallest laws end the run at once.
	longSize, longWait, waitDiscount = 25.0, 100, 3
)

// Samples.
const (
	archiveRows, preciseRows, scoutRows = 2048, 256, 32
	manyRows                            = 256 // above this, fits are dear and the front is nearly flat
	screenedFeatures                    = 64  // on a wide table, a task gets so many by screening and as many at random

	// Rounding leaves a loss of about this much, and a relative error of the ridge in J'J.
	singleExact, singleRounding, singleRidge = 1e-12, 1e-13, 2e-7
	doubleRounding, doubleRidge              = 1e-29, 1e-13
)

// Scouts, and tasks on the archive.
const (
	leastScoutBatches   = 8
	leastHoleBatches    = 4    // for each turn at a hole of a template
	childrenToShorten   = 200  // that are still bred after a first exact fit
	usualMaxSize        = 80   // a user's limit above this raises the scouts' limits in proportion
	reducedSizeShare    = 0.7  // a reduced problem needs smaller formulas
	shapeRulesChance    = 0.7  // the way to a good form may lead through some that break a rule on shape
	keptFormChance      = 0.5  // that a reseeded scout takes each form of the archive's front
	promotionGain       = 0.93 // a scout's form must beat all simpler ones by this ratio to be promoted
	kneeWidth, kneeRows = 6, 6 // under noise, forms within 6/rows of the front and 6 of complexity go too
	confirmedLag        = 100  // a form whose loss is this many times a simpler one's is not confirmed

	// Reduction is likelier once a close fit shows that the good forms hold the law's parts. Reseeding is likelier
	// with guesses, and with a template, where one hole is easier to fill once the others are.
	usualReduceChance, closeReduceChance   = 0.45, 0.8
	usualReseedChance, steeredReseedChance = 0.15, 0.5
	guessGenerations, exactReseedChance    = 2, 0.4
	strictUnitsChance, looseUnitsChance    = 0.65, 0.2 // where numbers may carry units, the law may need one that does

	// A task on the archive breeds few children, so that its gains are soon shared.
	archiveWork, leastChargedRows = 130_000, 300 // children times rows

	// Among more than fewVariables, a task mostly keeps to those of the best form and a few others.
	fewVariables, wholePoolChance, mostExtraVariables = 4, 0.3, 3
)

var (
	scoutSizes    = span{20, 50}           // limits on size; a small one keeps long approximations from hiding a law
	kneeQuantiles = []float64{0, 0.5, 0.1} // see weighRelatively; 0 leaves the errors absolute

	// A scout takes these multiples of scoutRows. Few rows make children cheap, but noise needs more.
	clearNoiseRows, heavyNoiseRows, flatFrontRows = []int{1, 2, 2, 4}, []int{1, 2, 4, 8}, []int{2, 4, 8, 8}
)

// Selection.
const (
	tournamentShare = 0.2  // of the population
	markedGain      = 0.99 // a cell whose loss falls by this ratio counts as unvisited again
	simplestForGain = 4    // gains are measured from the front at this complexity or above
	firstThinLag    = 32   // thinning starts with the members that lag the front by this much complexity
	thinLagDecay    = 0.75 // that lag shrinks by this ratio until few enough members are left
	surchargeRoom   = 8    // a complexity may be twice the limit on size and this much more
	hopelessLag     = 20   // a form that lags by this much would soon be thinned, so it gets no place in the archive

	// A parent pays visitPrice times the root of its visits, or less while the front spans under fullSpan nats.
	visitPrice, fullSpan, leastVisitShare = 0.15, 4, 0.01
	priceRange                            = 10 // the random price of complexity runs up to this many times the lowest
)

// On many rows, gains are small and each is real, so complexity and visits cost less, and the bars are tighter.
var (
	fewRowsPolicy  = policy{byGain: 0.5, lowPrice: 0.3, visits: 1, fitBar: 2, pruneBar: 1.5, prunedTenths: 5}
	manyRowsPolicy = policy{byGain: 0.3, lowPrice: 0.07, visits: 0.2, fitBar: 1.05, pruneBar: 1, prunedTenths: 7}
)

// Fitting, pruning and admission.
const (
	fitSteps, fitTries = 8, 4 // of Levenberg-Marquardt; a child that needs more can be fitted again as a parent
	fitTolerance       = 0.7  // over the rows: a step that gains less than this share is lost in the noise
	fitFloor           = 0.3  // a fit stops at this share of the exact loss
	maxNesting         = 8    // two functions and a bracket, or four brackets
	prunableExcess     = 70   // a child may be this much too large, as pruning may yet save it
	pruneRounds        = 4
	trustedLoss        = 1e4 // within this many times the exact loss, the pruner trusts its linear model
	toleranceRows      = 64  // pruneTolerances and partPrices are for so many rows, and shrink with more

	restartFlipChance   = 0.3     // that a restart changes the sign of a number that it moves
	tightSize, nearUnit = 20, 0.1 // under a smaller limit on size, a coefficient this near to 1 may be dropped
	faintCoef           = 1e-3    // of a term that is added only to give the fit something to grow

	probeCount, proofBoxes = 1024, 64 // a form that takes more boxes to prove finite is seldom far from a pole
	farProofBoxes          = 8        // most forms that are finite far out are plainly so
	hugePower              = 10
	hugePowerPenalty       = 0.05 // of the loss

	spareComplexity = 4  // an exact form of this much more complexity may polish better, so it is a finalist too
	closeNats       = 20 // a form with only plain functions is a finalist within this much of the front
)

var (
	restartGains    = []float64{0.1, 0.25, 0.5, 0.7, 1.4, 2, 3, 4, 6, 10}
	pruneTolerances = span{0.02, 0.5} // random, so that copies of one form are pruned in different ways
	partPrices      = span{0.01, 0.2} // of complexity in a scan; random, so that asking again gives another answer
)

// The library and guided insertion.
const (
	librarySize, libraryRows = 1024, 40 // on more rows, the library or the share that is scanned shrinks by the root
	partsPerVariable         = 200      // few variables have fewer distinct parts
	borrowedFraction         = 8        // the parts that are lent add up to an eighth
	enumeratedPool           = 12       // the most variables whose functions of two are listed
	motifLibrary             = 600      // a library of this size lists every function of the motifs
	angleDeviation           = 10       // a variable that varies more is unlikely to be an angle
	fullPowerLaw             = 9        // the most variables that are all tried in one power law
	sampledPowers            = 4        // among more, about this many are tried

	pendingParts, triesPerPart = 32, 3       // parts are evaluated in batches, and many turn out to be repeats
	leastEnergy, mostEnergy    = 1e-30, 1e36 // the sum of a part's squares must be well inside float32
	printOffset, printSlack    = 0.1, 3      // a fingerprint avoids 0 and drops bits, to ignore rounding
	nodesPerPart               = 8           // on average, for reserving memory
	vacantCost                 = 1e6         // keeps a scan from choosing an empty place

	lendWrapShare, lendPowerShare, lendProductShare = 0.4, 0.18, 0.12 // how a part is changed before it is lent

	sumSiteShare, termSiteShare, rootSiteChance = 0.4, 0.48, 0.4 // the rest go to factors, and to any sum
	secantChance, rootSecantChance              = 0.3, 0.7       // at the root, the target itself can be transformed
	offsetChance                                = 0.5            // that a constant joins along with an added part
	movePowersChance                            = 0.35           // that the powers of the site's term move too
	poweredSumChance, squaredSumChance          = 0.25, 0.5      // a part is added under 1/v or v^2, and then under v^2
	narrowScanChance, narrowScanDivisor         = 0.15, 10       // a scan of few parts lets the second best through
	mostScans                                   = 24             // of one parent; more seldom find a better child
	pairDraws                                   = 3              // a pair starts from the simplest of so many parts
	shortStep                                   = 0.03           // the share of the solved step in a second try

	// An inserted part may be only near the right one, so the fit often gets its powers or its coefficients.
	loosePowersShare, looseCoefsShare, looseAbsentChance = 0.3, 0.4, 0.6
	freeBracketChance, freeCallChance                    = 0.5, 0.15 // a function's power is seldom other than whole
)

var (
	// A part that neither replaces its site nor is added to it multiplies it.
	joinShares = [...]struct{ replace, add float64 }{sumLevel: {0, 0.55}, termLevel: {0.25, 0.1}, factorLevel: {0.3, 0.7}}
	// The part is linear in this power of the site, where 0 stands for its logarithm.
	joinPowers, pairPowers = []int8{1, 1, 1, 1, -1, -1, -1, 0, 0, 2, -2}, []int8{1, -1, 2, 2}
)

// Random parts. Their odds imitate how often each shape occurs in the laws of science.
const (
	kinkPartShare, deepPartShare, variablePowerShare = 0.1, 0.45, 0.02 // deepPartShare is divided by the variables

	// The other parts are m, f(m), f(plain m), m*f(m), m*(x - y)^p and f(x - y), where m is a monomial.
	monomialShare, wrapShare, plainWrapShare, productShare, differenceShare = 0.3, 0.1, 0.25, 0.15, 0.08
	// Deep parts are f(m)*g(m), f(m)*x^p, log(1 ± f(m)) and f(g(m)).
	twoCallsShare, callAndPowerShare, logOfCallShare, logOfSumChance = 0.3, 0.2, 0.25, 0.6

	mostInMonomial, mostInWrap                   = 4, 3           // variables
	extraChance, thirdChance, fourthChance       = 0.3, 0.2, 0.15 // of one more variable, or of a square
	scaledDifferenceChance, scaledArgumentChance = 0.4, 0.5       // that a variable multiplies a difference
	plainDivideChance, rarePowerChance           = 0.4, 0.04
	shiftChance, subtractChance, unlikeRatio     = 0.15, 0.75, 8 // x - c, x - y, and when y needs a coefficient
	bareWaveChance                               = 0.6           // sin(x - y) is common with no coefficient
	hingeChance, zeroKinkChance                  = 0.3, 0.15     // max(x - y, 0), and max(x, 0)

	// Laws in natural units have no constant inside a function, so an argument of moderate size often stays as it is.
	leastNatural, mostNatural, naturalChance = 0.05, 30, 0.55
	bareLogChance, oneMinusChance            = 0.4, 0.3   // log(u) for log(1 + u), and 1 - u for 1 + u
	decayChance, squaredWaveChance           = 0.65, 0.15 // exp(-u), and sin(u)^2

	// A borrowed part is a factor, a term or a sum, and is often changed a little.
	borrowFactorShare, borrowTermShare                  = 0.4, 0.45
	dropCoefChance, dropFactorChance, borrowPowerChance = 0.7, 0.2, 0.25

	randomSeeds, seedOffsetChance                  = 12, 0.5
	holeSeeds, filledHoleChance, complexHoleChance = 24, 0.7, 0.4
	negativeHoleChance                             = 0.3
)

var (
	usualPowers, rarePowers = []float64{1, 1, 1, 1, 1, -1, -1, -1, 2, 2, -2, 0.5, 3}, []float64{4, -3, -4}
	bracketPowers           = []float64{-1, -1, -1, -2, 0.5, -0.5, 2}
	differencePowers        = []float64{2, 2, 2, 1, -1}
	naturalGains            = []float64{1, 1, 1, 1, 2, 0.5}

	// An argument is scaled to a size at which its function is far from straight.
	bracketSizes, waveSizes, callSizes, holeSizes = span{0.2, 5}, span{0.5, 30}, span{0.3, 6}, span{0.03, 30}
)

// Motifs and reductions.
const (
	mostMotifs, triesPerMotif                 = 3, 8
	smallestMotif, largestMotif, motifFreedom = 3, 13, 2  // a larger or freer part is seldom a law's own
	motifChance                               = 0.35      // that a motif stands where a variable would
	termMotifChance, sumMotifChance           = 0.65, 0.6 // otherwise the motif is the whole call
	rescaleMotifChance                        = 0.4       // that fixed powers are divided by one of them
	wrapsPerMotifPower                        = 8
	expMinusChance, expDivideChance           = 0.7, 0.6 // in (1 ± exp(±u))^±1, the shape of Bose's and Fermi's laws

	cutHoleShare, commonFactorShare = 0.45, 0.41 // the other frames are a factor that several good forms share
	mostReducedVariables            = 6          // with more, the reduced problem is no easier
	goodFormDraws, agreeingForms    = 3, 3
	mostRigidTerms, rigidSlack      = 3, 0.02 // a sum of so few variables with coefficients this near 1 is one variable
	sharedPowerSlack                = 0.25    // powers this near to each other round to the same half

	mostGroups, basisDraws, triesPerGroup = 12, 4, 4 // dimensionless groups; the shortest basis drawn is kept
	fittedScaleChance, steepestGroup      = 0.6, 4   // that the scale takes powers of the groups, and their limit
	invertGroupChance, weighHoleChance    = 0.3, 0.6
	fewestOfOneUnit, oneUnitChance        = 3, 0.3 // two variables of one unit are served by their ratio
	polynomialRows                        = 512    // a complete polynomial has many coefficients
)

var (
	motifPowers, listedMotifPowers = []float64{1, 1, 1, -1, -1, 2, 0.5}, []float64{1, -1, 2, -2, 0.5, -0.5}
	holePowers                     = []float64{1, 1, 1, 1, -1, -1, 0.5} // a law may be a plain sum in 1/y or y^2

	// A complete polynomial is fitted twice in each of three bases, and each copy is pruned at another tolerance.
	crossTermSigns = []float64{-1, 0, 1, -1, 0, 1}
)

// Mutations. Most keep the size of what they touch, so that the fit starts near the parent.
const (
	siteRedraws                                      = 3 // to find a factor that suits the mutation
	factorOutShare, multiplyOutShare, forceOutChance = 0.45, 0.35, 0.35
	keepSizeOnRemove, keepSizeOnPower                = 0.7, 0.5 // chances
	keepSizeOnReplace, swapVariableChance            = 0.6, 0.6
	shiftSize, newTermSize, fullTermChance           = 0.3, 0.1, 0.3 // a new shift or term mostly starts small
	displaceFactorChance, divideChance               = 0.4, 0.25
	freeOtherPowersChance                            = 0.5

	// A new part comes from the mate, which is the only crossover, or from the parent, or is a power or a random part.
	plainMateShare, mateShare, ownPartShare, powerPartShare, wrapBorrowedChance = 0.2, 0.15, 0.2, 0.15, 0.4

	unitBendChance, arcBendScale, freeOuterChance = 0.2, 0.2, 0.4 // asin, acos and tan have a narrow domain
	substituteKinkShare, substituteSumShare       = 0.3, 0.3
	substituteProductShare, substituteMinusChance = 0.2, 0.6
	likeRatio                                     = 5        // quantities whose sizes are this close need no coefficient
	tinyPower                                     = 0.3      // a smaller one may be imitating a logarithm
	taylorStep                                    = 1e-3     // of the finite differences in takeLimit
	skipTermChance, dropWrapperChance             = 0.3, 0.7 // in rewrap
)

var (
	powerSteps, plainPowers = []float64{1, -1, 1, -1, 2, -2}, []float64{1, -1, 2, -2, 0.5, -0.5, 3}
	stayChances             = []float64{0, 0.3, 0.5} // that a factor stays outside a new function
	bendSizes, clipPowers   = span{0.2, 2}, span{0.3, 3}
)

// Refitting forms after a change of weights, or from other workers of a cluster.
const (
	rescoredMembers, rescoredPerTask = 192, 24
	mostEmigrants, arrivalsPerTask   = 96, 32
	leastArrivalGain                 = 1.0002 // a smaller gain may be only rounding
)
