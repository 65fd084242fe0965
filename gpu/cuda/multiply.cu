#include "arithmetic.cuh"

#define MULTIPLY(T) ARITHMETIC(multiply, Multiply, T)
KINDS(MULTIPLY)
