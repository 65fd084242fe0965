// Casts from 32-bit integers. Casts are split by source so that each module compiles quickly.
#include "cast.cuh"

CASTS_FROM(int32)
CASTS_FROM(uint32)
