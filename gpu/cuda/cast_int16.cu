// Casts from 16-bit integers. Casts are split by source so that each module compiles quickly.
#include "cast.cuh"

CASTS_FROM(int16)
CASTS_FROM(uint16)
