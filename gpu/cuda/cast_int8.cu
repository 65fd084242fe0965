// Casts from 8-bit integers. Casts are split by source so that each module compiles quickly.
#include "cast.cuh"

CASTS_FROM(int8)
CASTS_FROM(uint8)
