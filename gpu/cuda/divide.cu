#include "arithmetic.cuh"

#define DIVIDE(T) ARITHMETIC(divide, Divide, T)
KINDS(DIVIDE)
