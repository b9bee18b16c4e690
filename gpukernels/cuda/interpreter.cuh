// The interpreter: an accumulator machine. All threads of a warp run the same
// program on different rows, so none diverges, and one decode serves 32*N rows.
#pragma once

#include "program.cuh"

template <int N> INLINE void applyPowInt(Rows<N>& x, int exponent) {
    Rows<N> base = x;
    EACH_ROW x.at[r] = taint(1, base.at[r]);
#pragma unroll 1
    for (int left = abs(exponent); left > 0; left /= 2) {
        if (left & 1) EACH_ROW x.at[r] *= base.at[r];
        EACH_ROW base.at[r] *= base.at[r];
    }
    if (exponent < 0) EACH_ROW x.at[r] = opDiv(1, x.at[r]);
}

template <int N> INLINE void applyUnary(int op, int exponent, Rows<N>& x) {
    switch (op) {
#define UNARY(Name) case Name: EACH_ROW x.at[r] = op##Name(x.at[r]); break;
    EACH_UNARY_OPERATOR(UNARY)
#undef UNARY
    case PowInt: applyPowInt(x, exponent); break;
    }
}

template <int N> INLINE void applyBinary(int op, Rows<N>& x, const Rows<N>& y) {
    // The commonest come first.
    int plain = op & ~Swapped;
    if (plain == Mul) {
        EACH_ROW x.at[r] *= y.at[r];
    } else if (plain <= Sub) {
        Real xSign = op == (Sub | Swapped) ? -1 : 1, ySign = op == Sub ? -1 : 1;
        EACH_ROW x.at[r] = xSign * x.at[r] + ySign * y.at[r];
    } else if (op == Div) {
        EACH_ROW x.at[r] = opDiv(x.at[r], y.at[r]);
    } else if (plain == Div) {
        EACH_ROW x.at[r] = opDiv(y.at[r], x.at[r]);
    } else if (plain == Min) {
        EACH_ROW x.at[r] = opMin(x.at[r], y.at[r]);
    } else if (plain == Max) {
        EACH_ROW x.at[r] = opMax(x.at[r], y.at[r]);
    } else {
        EACH_ROW x.at[r] = opPow(op == Pow ? x.at[r] : y.at[r], op == Pow ? y.at[r] : x.at[r]);
    }
}

// Runs a program. Its memory fetches variables, and keeps a stack of MaxSlot
// slots. One instruction past the end is read.
//
// A memory that SparesTop needs one slot fewer: the top of the stack waits in
// registers too, and is stored only when another push follows.
template <int N, class Memory>
INLINE Rows<N> interpret(const Instr* __restrict__ code, int length, const Real* __restrict__ constants, Memory memory) {
    Rows<N> x, y, top;
    x.fill(0);
    top.fill(0);
    bool holdsTop = false;
    Instr next = code[0];
    for (int pc = 1; pc <= length; pc++) {
        Instr in = next;
        next = code[pc];

        Operand a = in.a(), b = in.b();
        if (a.kind() != Result) {
            if (Memory::SparesTop) {
                if (holdsTop) memory.push(in.slot() - 2, top);
                top = x;
                holdsTop = in.slot() > 0;
            } else if (in.slot() > 0) {
                memory.push(in.slot() - 1, x);
            }
            if (a.kind() == Variable) memory.fetch(a.index(), x);
            else x.fill(constants[a.index()]);
        }
        if (b.kind() == None) {
            applyUnary(in.op(), in.exponent(), x);
            continue;
        }
        if (b.kind() == Variable) {
            memory.fetch(b.index(), y);
        } else if (b.kind() == Constant) {
            y.fill(constants[b.index()]);
        } else if (holdsTop) {
            y = top;
            holdsTop = false;
        } else {
            memory.pop(in.slot(), y);
        }
        applyBinary(in.op(), x, y);
    }
    return x;
}
