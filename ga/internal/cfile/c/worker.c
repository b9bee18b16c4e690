// The process that runs a user's C file on the CPU. It is compiled apart from that file, so that their names do not meet.
#define _XOPEN_SOURCE 700
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>
#ifdef _WIN32
#include <fcntl.h>
#else
#include <sys/resource.h>
#endif

void *gpreg_bytes, *gpreg_cells;
static FILE *requests, *replies;

static void receive(void *to, size_t size) {
    if (fread(to, 1, size, requests) != size) exit(0);
}

static void *grow(void *memory, size_t size) {
    if (!(memory = realloc(memory, size + 1))) fputs("out of memory\n", stderr), exit(1);
    return memory;
}

static void *receiveBlock(void) {
    uint64_t size;
    receive(&size, sizeof size);
    void *block = grow(NULL, size);
    receive(block, size);
    return block;
}

// Moves the pipes out of the way of a user's printf and getchar.
static void begin(void) {
#ifdef _WIN32
    _setmode(0, _O_BINARY), _setmode(1, _O_BINARY);
#else
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
#endif
    requests = fdopen(dup(0), "rb"), replies = fdopen(dup(1), "wb");
    static char buffers[2][1 << 16];
    setvbuf(requests, buffers[0], _IOFBF, sizeof *buffers), setvbuf(replies, buffers[1], _IOFBF, sizeof *buffers);
    close(0), dup2(2, 1);
    setvbuf(stdout, NULL, _IOLBF, BUFSIZ);
    gpreg_bytes = receiveBlock(), gpreg_cells = receiveBlock();
}

#ifdef GPREG_PROBE

// Whatever the file lacks is null.
#define WEAK __attribute__((weak))
extern double gpreg_genome[] WEAK, gpreg_integers[] WEAK, gpreg_objectives[] WEAK, gpreg_constraints[] WEAK, gpreg_maximize[] WEAK;
void fitness(void) WEAK, objectives(void) WEAK, constraints(void) WEAK, bounds(double *, double *) WEAK;
void initialize(void) WEAK, crossover(void) WEAK, mutate(void) WEAK, print(void) WEAK;

// Writes the report of shape.go and then, if it is sent a size, that many bounds.
int main(void) {
    begin();
    double report[] = {
        !!gpreg_genome, gpreg_genome ? gpreg_genome[0] : 0, gpreg_genome ? gpreg_genome[1] : 0,
        gpreg_integers ? *gpreg_integers : 0, gpreg_objectives ? *gpreg_objectives : 1, gpreg_constraints ? *gpreg_constraints : 0,
        !!gpreg_maximize, !!fitness, !!objectives, !!constraints, !!bounds, !!initialize, !!crossover, !!mutate, !!print,
    };
    fwrite(report, sizeof report, 1, replies), fflush(replies);
    uint64_t size;
    receive(&size, sizeof size);
    double *low = grow(NULL, size * sizeof(double)), *high = grow(NULL, size * sizeof(double));
    for (uint64_t i = 0; i < size; i++) low[i] = gpreg_genome[2], high[i] = gpreg_genome[3];
    if (bounds) bounds(low, high);
    fwrite(low, sizeof(double), size, replies), fwrite(high, sizeof(double), size, replies);
    return 0;
}

#else

void gpreg_serve(int task, char *in, char *out, const void *low, const void *high);

static double now(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec + 1e-9 * t.tv_nsec;
}

int main(void) {
    begin();
    void *low = receiveBlock(), *high = receiveBlock();
    for (char *in = NULL, *out = NULL;;) {
        struct { uint64_t task, count, inSize, outSize, isCareful; } batch;
        receive(&batch, sizeof batch);
        receive(in = grow(in, batch.count * batch.inSize), batch.count * batch.inSize);
        out = grow(out, batch.outSize);
        if (batch.task == 'p') fflush(stdout), dup2(fileno(replies), 1);
        double flushed = now();
        for (uint64_t i = 0; i < batch.count; i++) {
            gpreg_serve(batch.task, in + i * batch.inSize, out, low, high);
            fwrite(out, 1, batch.outSize, replies);
            // Answers are a sign of life. When each is sent alone, the first that is missing is the guilty one.
            if (batch.isCareful || now() - flushed > 0.005) fflush(replies), flushed = now();
        }
        if (batch.task == 'p') fflush(stdout), dup2(2, 1), fwrite("\0end\0", 1, 5, replies);
        fflush(replies);
    }
}

#endif
