// Casts from floats.
#include "cast.cuh"

CASTS_FROM(float32)
CASTS_FROM(float64)
