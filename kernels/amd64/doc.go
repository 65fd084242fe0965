// Package amd64 holds the hand-written x86-64 versions of package kernels' loops.
//
// Each function has the contract of the portable kernel that its name begins
// with, narrowed in three ways:
//
//   - It checks no length, and the caller has made sure that the CPU has the
//     instructions. An AVX2 or BMI2 kernel takes whole blocks of 64 rows (bitmap
//     kernels: of 32 bytes); an AVX-512 kernel masks its last block, and takes any number.
//   - It cannot be preempted, so calls are kept short.
//   - A checked kernel stops at the start of the block that holds a row error, and
//     may stop at a block of rare values that it leaves to the portable version.
//
// The AVX2 kernels also use BMI1, BMI2 and POPCNT. The AVX-512 kernels use those and
// AVX-512 F, BW, DQ and VL, and a further extension only if their name ends in it.
package amd64
