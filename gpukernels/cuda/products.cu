// One pass of a fit over a long sample: each block sums the products of one model's
// Jacobian and residual over its own tiles. The host adds up the blocks in order, and
// takes the step. fitBySpans in rpn/spans.go is the twin of this file.
#include "normal.cuh"

// The program, its code, its constants and the triangles lie in the host's memory.
extern "C" __global__ void __launch_bounds__(MaxModelWarps * WarpSize, 4)
products(const Program* program, const Instr* code, double* constants, Real* workspace, Word blockWorkspace,
    const Real* data, Word variableCount, Word rowCount, Word blockRows, Word areaColumns, Word freeCount,
    double* triangles) {
    Word firstRow = blockIdx.x * blockRows;
    Request request = {*program, code, constants, workspace + blockIdx.x * blockWorkspace,
        data + firstRow * (variableCount + 3), int(variableCount), TileRows, int(min(rowCount - firstRow, blockRows)),
        int(areaColumns)};
    int free = freeCount, size = triangle(free + 1);
    Model<false> model(request, (1u << free) - 1, 0, free + 1, 0, 0);
    sumProducts(model, free + 1, model.triangles, [&](int chunk) {
        model.sweep(model.variablesOf(chunk)).residual.store(model.column(free));
    });
    for (int i = threadIdx.x; i < size; i += blockDim.x) triangles[Word(blockIdx.x) * size + i] = model.triangles[i];
}
