// A problem for gpreg, which runs this file on the CPU or the GPU, with your rights:
//
//     gpreg es --problem FILE.c
//
// It is plain C with math.h. Work in `real`, which is double unless --math makes it float,
// and write to no globals, since calls run side by side. Only the genome and fitness are needed.

// The genome: one of these. Each declares `gene`, and a constant SIZE, which --size overrides.
REALS(10, -5, 5);    // size, low, high: x[i] is a real within those bounds
// BITS(100);        // bit(x, i) is 0 or 1, and set_bit(x, i, on) changes it
// PERMUTATION(20);  // x[i] is an int, and each of 0 to SIZE - 1 comes once

// INTEGERS(2);      // the first 2 reals are whole numbers
// MAXIMIZE;         // without this, less is better

// With --input FILE, a table has DATA(row, column) and the constants ROWS and COLUMNS.
// Any file has the bytes INPUT[i] and the constant INPUT_SIZE. All count from 0.
real fitness(const gene *x) {
    real sum = 0;
    for (int i = 0; i < SIZE; i++) sum += (x[i] - 1) * (x[i] - 1);
    return sum;
}

// To use any of the rest, move it above this #if.
#if 0

// Other bounds for some reals.
void bounds(real *low, real *high) {
    low[0] = 0, high[0] = 100;
}

// A constraint holds when its g is 0 or less.
CONSTRAINTS(2);
void constraints(const gene *x, real *g) {
    g[0] = x[0] + x[1] - 1;            // x[0] + x[1] <= 1
    g[1] = fabs(x[2] - x[3]) - 1e-4;   // x[2] == x[3], nearly
}

// Operators of your own draw with uniform(r), from 0 to 1; normal(r); and below(r, n), from 0 to n - 1.
// Afterwards gpreg clamps and rounds the genes, or mends the permutation.

// x comes in random.
void initialize(gene *x, Random *r) {
    for (int i = 0; i < SIZE; i++) x[i] = normal(r);
}

// The child comes in as a copy of its mother. Its twin has the same draws, with the parents swapped.
void crossover(gene *child, const gene *mother, const gene *father, Random *r) {
    real share = uniform(r);
    for (int i = 0; i < SIZE; i++) child[i] = share * mother[i] + (1 - share) * father[i];
}

void mutate(gene *x, Random *r) {
    int i = below(r, SIZE);
    x[i] += normal(r) / 10;
}

// What to show for a result.
void print(const gene *x) {
    for (int i = 0; i < SIZE; i++) printf("x%d = %g\n", i, x[i]);
}

#endif

// Several objectives take the place of fitness:
//
// OBJECTIVES(2);
// void objectives(const gene *x, real *f) {
//     f[0] = x[0] * x[0];
//     f[1] = (x[0] - 2) * (x[0] - 2);
// }
