package gabench

import (
	"slices"

	"github.com/gpreg/gpreg/ga"
	"github.com/gpreg/gpreg/ga/problems"
)

// experiments are the headline experiments of the papers that gpreg follows. Each times
// its variants beside a baseline on one core, with the paper's settings where it gives them.
func experiments() []Workload {
	return []Workload{
		{Name: "engines", Description: "master-slave, DISPAR and generational engines (Maitre)", searches: slices.Concat(
			engines("engines/weierstrass-120", builtIn("weierstrass", problems.Options{Size: 100, Iterations: 120}), 16_384),
			engines("engines/weierstrass-10", builtIn("weierstrass", problems.Options{Size: 10, Iterations: 10}), 65_536),
			engines("engines/rosenbrock", builtIn("rosenbrock", problems.Options{Size: 10}), 245_760),
		)},
		{Name: "coding", Description: "real and binary coding of the same variables (Arora)", searches: coding()},
		{Name: "roulette", Description: "roulette's prefix sum, on the host and the device (Chee)", searches: roulette()},
		{Name: "islands", Description: "a ring of islands and one population (Gacuda)", searches: islands()},
		{Name: "packing", Description: "packed bits and a byte for each bit (Pedemonte)", searches: packing()},
	}
}

// onOneCore returns a search as the papers' baselines run.
func (s search) onOneCore() search {
	s.name, s.isOnOneCore = s.name+"/one-core", true
	return s
}

// compared makes the first of some searches the baseline of them all.
func compared(searches ...search) []search {
	for i := range searches {
		searches[i].baseline = searches[0].name
	}
	return searches
}

// engines has the thesis's baseline, which reduces parents and children together by tournaments.
// That costs more than the other engines' replacement, so the cheapest is timed on one core too.
func engines(name string, problem builder, population int) []search {
	variant := func(label string, settings ga.Options) search {
		settings.Population, settings.Crossover, settings.Mutation, settings.Elites = population, "sbx", "polynomial", new(0)
		settings.Target = belowAll
		return search{name: name + "/" + label, problem: problem, settings: settings}
	}
	reducing := ga.Options{Engine: "master-slave", Replacement: "plus", Reduction: "tournament", ReductionSize: 4}
	generational := variant("generational", ga.Options{Engine: "generational"})
	return compared(
		variant("sequential", reducing).onOneCore(), generational.onOneCore(),
		variant("master-slave", reducing), variant("dispar", ga.Options{Engine: "dispar", ReductionSize: 4}), generational,
	)
}

// coding gives each coding its own baseline, as Arora does.
func coding() []search {
	const variables, population = 50, 16_384
	shape := problems.Options{Size: variables}
	reals := search{name: "coding/real", problem: builtIn("ellipsoid", shape), settings: onReals(population)}
	reals.settings.Elites, reals.settings.CrossoverRate = new(0), new(0.8)
	reals.settings.CrossoverIndex, reals.settings.MutationIndex = new(2.0), new(100.0)
	shape.Genome, shape.Bits = "binary", 16
	binary := search{name: "coding/binary", problem: builtIn("ellipsoid", shape), settings: ga.Options{
		Engine: "generational", Population: population, Elites: new(0), Target: belowAll,
		Crossover: "one-point", CrossoverRate: new(0.8), Mutation: "one-bit", MutationRate: new(1.0),
	}}
	return slices.Concat(compared(reals.onOneCore(), reals), compared(binary.onOneCore(), binary))
}

// roulette has the wheel summed by one thread of the host, by the device, and not at all.
func roulette() []search {
	variant := func(label, engine, selection string) search {
		return oneMax("roulette/"+label, 100, ga.Options{
			Engine: engine, Selection: selection, Population: 10_000, Elites: new(0),
			Crossover: "one-point", Mutation: "bit-flip", Target: aboveAll,
		})
	}
	wheel := variant("wheel", "generational", "roulette")
	return compared(wheel.onOneCore(), variant("master-slave", "master-slave", "roulette"), wheel,
		variant("tournament", "generational", "tournament"))
}

// islands are small enough for a block's shared memory. Gacuda's baseline is one population as large as all of them.
func islands() []search {
	const count, population = 512, 64
	griewank := builtIn("griewank", problems.Options{Size: 30})
	whole := search{name: "islands/single", problem: griewank, settings: onReals(count * population)}
	whole.settings.Replacement, whole.settings.Elites = "comma", new(0)
	ring := whole
	ring.name = "islands/ring"
	ring.settings.Engine, ring.settings.Islands, ring.settings.Population = "islands", count, population
	return compared(whole.onOneCore(), whole, ring)
}

// packing has Pedemonte's largest size, and his second speed-up, which is over bytes on one core.
func packing() []search {
	packed := oneMax("packing/bits", pedemonteBits, pedemonte())
	bytes := search{name: "packing/bytes", problem: inBytes(pedemonteBits), settings: pedemonte()}
	*bytes.settings.MutationRate *= bitsPerByte
	packed.settings.Target, bytes.settings.Target = aboveAll, aboveAll
	return compared(bytes.onOneCore(), packed.onOneCore(), packed, bytes)
}
