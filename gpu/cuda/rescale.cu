// Changes of time unit.
#include "cast.cuh"

#define RESCALE(F, T)                                                                                   \
  KERNEL rescale_##F##_##T(CONVERSION(F, T), int64 divide, int64 multiply, int64 least, int64 most) {   \
    CONVERT((Rescale{divide, multiply, least, most, round != 0}));                                      \
  }
RESCALE(int32, int32) RESCALE(int32, int64) RESCALE(int64, int32) RESCALE(int64, int64)
