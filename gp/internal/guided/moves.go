package guided

// This file lists everything that the search can do: the steps of breeding, the mutations, the kinds of scout and
// the kinds of task. Each row is a move, which "gpreg bench --workload laws" counts and can switch off by name.

// A step is a move that breeding takes with some chance.
type step struct {
	move
	chance float64
}

var (
	// A child is a pair of library parts, or else a guided insertion into a parent, or else a mutant.
	pairStep   = step{newMove("pair"), 0.4} // divided by the number of variables, since pairs grow with their square
	insertStep = step{newMove("insert"), 0.4}

	mutateTwiceStep = step{newMove("mutate-twice"), 0.15}
	freeCoefsStep   = step{newMove("free-coefs"), 0.3} // a number that was rounded for the parent may not suit the child
	lendStep        = step{newMove("lend"), 0.25}      // how many parts of good forms join the library for each child
	motifStep       = step{newMove("motifs"), 0.5}     // a task builds new parts from inner parts of good forms

	// These moves are made whenever they apply.
	shortStepMove    = newMove("short-step") // an insertion that overshot is tried again with a small step
	pruneMove        = newMove("prune")
	waveScoutMove    = newMove("wave-scout") // a scout takes a wave that has just been found as its motif
	seedRandomMove   = newMove("seed-random")
	seedPowerLawMove = newMove("seed-power-law")
)

// mutations are drawn in proportion to their weights. To add one, write its function and give it a row.
var mutations = []mutation{
	{newMove("rewrite"), 3, (*breeder).rewrite},
	{newMove("remove"), 2, (*breeder).remove},
	{newMove("change-power"), 2, (*breeder).changePower},
	{newMove("free-power-law"), 3, (*breeder).freePowerLaw},
	{newMove("change-factor"), 2, (*breeder).changeFactor},
	{newMove("add-term"), 2, (*breeder).addTerm},
	{newMove("multiply-term"), 2, (*breeder).multiplyTerm},
	{newMove("replace-term"), 2, (*breeder).replaceTerm},
	{newMove("bend-sum"), 1, (*breeder).bendSum},
	{newMove("bend-factors"), 3, (*breeder).bendFactors},
	{newMove("clip"), 1, (*breeder).clip},
	{newMove("substitute"), 1, (*breeder).substitute},
	{newMove("take-limit"), 1, (*breeder).takeLimit},
	{newMove("rewrap"), 1, (*breeder).rewrap},
}

// scoutKinds are tried in order. A scout is of the first kind that wins its chance and can be prepared.
var scoutKinds = []scoutKind{
	{move: newMove("units-scout"), chance: (*Search).unitsChance, reduce: (*Search).reduceByUnits},
	{move: newMove("reduced-scout"), chance: (*Search).reduceChance, reduce: (*Search).reduceByGoodForm},
	{move: newMove("reseeded-scout"), chance: (*Search).reseedChance, reseeds: true},
	{move: newMove("shortening-scout"), chance: (*Search).shortenChance, reseeds: true},
	{move: newMove("fresh-scout")},
}

var scoutMove, archiveMove, stepwiseMove = newMove("scout"), newMove("archive"), newMove("stepwise")

// taskKinds are what a task does. It runs every row that applies to it, in order.
var taskKinds = []taskKind{
	{newMove("known-forms"), (*Search).hasKnownForms, (*Search).offerKnownForms},
	{newMove("polynomial-power"), (*Search).triesPolynomial, (*Search).fitPolynomialPower},
	{scoutMove, (*Search).isScout, (*Search).scout},
	{archiveMove, (*Search).isOnArchive, (*Search).evolveArchive},
	{stepwiseMove, (*Search).isStepwise, (*Search).walkFromArchive},
	{newMove("places"), (*Search).pursuesPlaces, (*Search).pursuePlaces},
	{newMove("set-steps"), (*Search).maySetSteps, (*Search).setSteps},
}

// longKinds may take as long as many scouts. Where one applies to a task, it runs beside that as
// a task of its own, which may be merged late, so that the other threads do not wait for it.
var longKinds = []taskKind{
	{newMove("wave-survey"), (*Search).surveysWaves, (*Search).surveyWaves},
	{newMove("prewhitening"), (*Search).prewhitens, (*Search).prewhiten},
	{newMove("wave-hunt"), (*Search).huntsWaves, (*Search).huntWaves},
	{newMove("sparse-regression"), (*Search).triesSparse, (*Search).regressSparsely},
	{newMove("stepwise-restart"), (*Search).restartsStepwise, (*Search).walkFromConstant},
	{newMove("cross-validation"), (*Search).triesFold, (*Search).validateFold},
}
