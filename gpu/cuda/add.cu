#include "arithmetic.cuh"

#define ADD(T) ARITHMETIC(add, Add, T)
KINDS(ADD)
