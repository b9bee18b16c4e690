// Places the tetrahedral (T) atoms of a zeolite in a periodic cell, so that each has four neighbours.
// A genome is x, y and z, as shares of the cell's edges, for each atom that symmetry does not give.
REALS(12, 0, 1);
_Static_assert(SIZE % 3 == 0, "each atom takes three genes, so --size must be a multiple of 3");

enum { ATOMS = SIZE / 3, COPIES = 8 };

// The distances in angstroms at which two T atoms can share an oxygen.
static const real SHORTEST = 2.9, LONGEST = 3.3;

// The cell has these proportions, and grows to hold 18 atoms in 1,000 cubic angstroms.
static const real PROPORTIONS[3] = {1.25, 0.8, 1};
static real edge(int axis) { return PROPORTIONS[axis] * cbrt((real)(ATOMS * COPIES / 0.018)); }

// The space group Pnma: these four turns and shifts, and then each again inverted.
static const real SIGNS[4][3] = {{1, 1, 1}, {-1, -1, 1}, {-1, 1, -1}, {1, -1, -1}};
static const real SHIFTS[4][3] = {{0, 0, 0}, {0.5, 0, 0.5}, {0, 0.5, 0}, {0.5, 0.5, 0.5}};

static real place(const gene *x, int atom, int copy, int axis) {
    real at = SIGNS[copy % 4][axis] * x[3 * atom + axis] + SHIFTS[copy % 4][axis];
    return copy < 4 ? at : -at;
}

// Counts the defects: neighbours too many or too few, and atoms too close. An atom's copies have the same.
real fitness(const gene *x) {
    const real edges[3] = {edge(0), edge(1), edge(2)};
    int defects = 0;
    for (int atom = 0; atom < ATOMS; atom++) {
        int neighbours = 0;
        for (int other = 0; other < ATOMS; other++) {
            for (int copy = other == atom; copy < COPIES; copy++) {
                real squared = 0;
                for (int axis = 0; axis < 3; axis++) {
                    // Only the nearest periodic image can be in reach.
                    real gap = place(x, other, copy, axis) - x[3 * atom + axis];
                    gap = (gap - rint(gap)) * edges[axis];
                    squared += gap * gap;
                }
                if (squared < SHORTEST * SHORTEST) defects++;
                else if (squared <= LONGEST * LONGEST) neighbours++;
            }
        }
        defects += abs(4 - neighbours);
    }
    return defects;
}

// Moves one atom, by a step that may be fine or coarse. It may leave by one face and come back by the other.
void mutate(gene *x, Random *r) {
    int atom = below(r, ATOMS);
    real step = exp(3 * uniform(r)) / 20;
    for (int axis = 0; axis < 3; axis++) {
        real at = x[3 * atom + axis] + step * normal(r) / edge(axis);
        x[3 * atom + axis] = at - floor(at);
    }
}

// Prints the cell's edges and every atom in it, in angstroms.
void print(const gene *x) {
    printf("cell %.6f %.6f %.6f\n", edge(0), edge(1), edge(2));
    for (int i = 0; i < ATOMS * COPIES; i++) {
        printf("T%d", i / COPIES + 1);
        for (int axis = 0; axis < 3; axis++) {
            real at = place(x, i / COPIES, i % COPIES, axis);
            printf(" %10.6f", (at - floor(at)) * edge(axis));
        }
        printf("\n");
    }
}
