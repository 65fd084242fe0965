// Package arm64 holds the hand-written NEON versions of package kernels' loops.
//
// Each function has the contract of the portable kernel that its name begins
// with, narrowed in three ways:
//
//   - It takes whole blocks of 64 rows (bitmap kernels: of 32 bytes), and checks
//     no length.
//   - It cannot be preempted, so calls are kept short.
//   - A checked kernel stops at the start of the block that holds a row error, and
//     may stop at a block of rare values that it leaves to the portable version.
//
// The kernels use only ARMv8.0 instructions.
package arm64
