// Kernels that are sound unless their second argument plants a bug. They get WORDS zeroed words,
// run in blocks of THREADS threads, and leave their answer in the first word.
constexpr unsigned WORDS = 100, THREADS = 64, ALL = ~0u;

#define KERNEL(name) extern "C" __global__ void name(unsigned* words, unsigned long long planted)

__device__ unsigned threadInGrid() { return blockIdx.x * THREADS + threadIdx.x; }
__device__ unsigned peek(const unsigned* word) { return *static_cast<const volatile unsigned*>(word); }

KERNEL(past_the_end) {
  if (threadInGrid() < WORDS + planted) words[threadInGrid()] = 1;
}

KERNEL(before_the_start) {
  if (threadInGrid() == 0) words[0] = words[-planted] + 1;
}

// Were the arrays side by side, one of the strays would land in the other.
KERNEL(past_a_shared_array) {
  __shared__ unsigned first[THREADS], second[THREADS];
  first[threadIdx.x] = second[threadIdx.x] = 1;
  __syncthreads();
  atomicMax(words, first[threadIdx.x + planted] * second[threadIdx.x + planted]);
}

// The address suits each word, but not the four together.
KERNEL(misaligned_vector) {
  if (threadInGrid() == 0) *reinterpret_cast<uint4*>(words + 2 * planted) = {1, 2, 3, 4};
}

KERNEL(partial_barrier) {
  if (planted && threadInGrid() == THREADS + 37) return;
  __syncthreads();
  atomicMax(words, 1);
}

KERNEL(partial_shuffle) {
  if (threadIdx.x < 16) atomicMax(words, __shfl_sync(planted ? ALL : 0xFFFF, threadIdx.x, 1));
}

// Two blocks each count one. With the bug, each step is atomic but the two together are not.
KERNEL(lost_update) {
  if (threadIdx.x > 0 || blockIdx.x > 1) return;
  if (planted) atomicExch(words, peek(words) + 1);
  else atomicAdd(words, 1);
}

KERNEL(first_to_arrive) { atomicCAS(words, 0, threadInGrid() + 1); }

// This has no bug. nvcc expands it into long sequences of carries, estimates and directed roundings.
KERNEL(wide_arithmetic) {
  const unsigned thread = threadInGrid();
  const unsigned long long mixed = (thread + 1) * 0x9E3779B97F4A7C15;
  const __int128 bits = __int128(mixed >> 1) << 64 | mixed * mixed;
  const __int128 divisor = bits >> (thread % 120 + 1) | 1, quotient = (mixed >> 2) % (1ull << thread % 120 / 2), remainder = divisor / 3;
  const __int128 dividend = -(quotient * divisor + remainder);
  if (dividend / divisor == -quotient && dividend % divisor == -remainder && round(thread + 0.5) == thread + 1) atomicAdd(words, 1);
}

// The bugs from here on are data races.

KERNEL(race_in_a_block) {
  __shared__ unsigned cells[THREADS];
  cells[threadIdx.x] = 1;
  if (!planted) __syncthreads();
  atomicAdd(words, cells[threadIdx.x ^ 32]);
}

// A shuffle orders no memory.
KERNEL(race_in_a_warp) {
  __shared__ unsigned cells[THREADS];
  cells[threadIdx.x] = 1;
  const unsigned neighbour = __shfl_xor_sync(ALL, threadIdx.x, 1);
  if (!planted) __syncwarp();
  atomicAdd(words, cells[neighbour]);
}

// A barrier does not order one block with another.
KERNEL(race_between_blocks) {
  __syncthreads();
  if (threadIdx.x == 0) words[planted ? 1 : 1 + blockIdx.x] = 1;
  __syncthreads();
  atomicAdd(words, 1);
}

KERNEL(race_with_an_atomic) {
  if ((planted ? __ldca(words) : peek(words)) < 1000) atomicAdd(words, 1);
}

__device__ void addUnderLock(unsigned* lock, unsigned* total, unsigned amount, bool fenced) {
  while (atomicCAS(lock, 0, 1) != 0) {
  }
  if (fenced) __threadfence();
  *total += amount;
  if (fenced) __threadfence();
  atomicExch(lock, 0);
}

// Lanes, warps and blocks all spin here for one another.
KERNEL(race_under_a_lock) {
  __shared__ unsigned lock, total;
  if (threadIdx.x == 0) lock = total = 0;
  __syncthreads();
  addUnderLock(&lock, &total, 1, true);
  __syncthreads();
  if (threadIdx.x == 0) addUnderLock(words + 1, words, total, !planted);
}
