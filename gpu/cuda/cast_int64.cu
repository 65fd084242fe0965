// Casts from 64-bit integers. Casts are split by source so that each module compiles quickly.
#include "cast.cuh"

CASTS_FROM(int64)
CASTS_FROM(uint64)
