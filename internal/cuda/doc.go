// Package cuda runs bound calls and fused programs on a GPU, with the kernels of gpu/cuda.
// Its steps go through the context's Work, whose first error sticks.
package cuda
