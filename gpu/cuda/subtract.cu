#include "arithmetic.cuh"

#define SUBTRACT(T) ARITHMETIC(subtract, Subtract, T)
KINDS(SUBTRACT)
