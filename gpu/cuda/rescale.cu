// Changes of time unit: divide, rounding down, then multiply.
#include "convert.cuh"

struct Rescale {
  int64 divide, multiply;
  int64 least, most;  // the range of the quotient
  bool round;

  template <class F, class T> INLINE bool operator()(F value, T& result) const {
    int64 v = value, remainder = 0;
    if (divide != 1) {
      remainder = v % divide;
      v = v / divide - (remainder < 0);
    }
    result = T(uint64(v) * uint64(multiply));
    return (round || remainder == 0) && v >= least && v <= most;
  }
};

#define RESCALE(F, T)                                                                                   \
  KERNEL rescale_##F##_##T(CONVERSION(F, T), int64 divide, int64 multiply, int64 least, int64 most) {   \
    CONVERT((Rescale{divide, multiply, least, most, round != 0}));                                      \
  }
RESCALE(int32, int32) RESCALE(int32, int64) RESCALE(int64, int32) RESCALE(int64, int64)
