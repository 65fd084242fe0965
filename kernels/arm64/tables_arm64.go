//go:build !purego && !noasm

package arm64

import "math/bits"

// Constants and lookup tables that only assembly reads.
//
//nolint:unused
var (
	// laneBitsN holds, in each N-bit lane of four vectors, the bit that stands for it.
	// laneBits8 is one vector, and the four of spreadBytes fetch each lane's byte.
	laneBits8   = [16]uint8{1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128}
	spreadBytes [64]uint8
	laneBits16  [32]uint16
	laneBits32  [16]uint32
	laneBits64  [8]uint64

	// keepN[mask] is the shuffle that moves the N-bit lanes chosen by mask to the front.
	keep8  [256][8]uint8
	keep16 [256][16]uint8
	keep32 [16][16]uint8
	keep64 [4][16]uint8
)

func init() {
	for lane := range spreadBytes {
		spreadBytes[lane] = uint8(lane / 8)
		laneBits16[lane%32], laneBits32[lane%16], laneBits64[lane%8] = 1<<(lane%16), 1<<(lane%16), 1<<(lane%8)
	}
	for mask := range 256 {
		fillShuffle(keep8[mask][:], mask, 1)
		fillShuffle(keep16[mask][:], mask, 2)
		if mask < len(keep32) {
			fillShuffle(keep32[mask][:], mask, 4)
			fillShuffle(keep64[mask%4][:], mask%4, 8)
		}
	}
}

func fillShuffle(shuffle []uint8, mask, size int) {
	for rest := uint(mask); rest != 0; rest, shuffle = rest&(rest-1), shuffle[size:] {
		for i := range size {
			shuffle[i] = uint8(bits.TrailingZeros(rest)*size + i)
		}
	}
}
