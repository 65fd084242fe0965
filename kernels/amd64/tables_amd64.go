//go:build !purego && !noasm

package amd64

import "math/bits"

// Constants and lookup tables that only assembly reads.
//
//nolint:unused
var (
	// laneBitsN holds, in each N-bit lane, the bit that stands for that lane.
	laneBits8  = [8]uint8{1, 2, 4, 8, 16, 32, 64, 128}
	laneBits16 [16]uint16
	laneBits32 [8]uint32
	laneBits64 [64]uint64

	// spreadBytes repeats each of four bytes eight times.
	spreadBytes = [4]uint64{0, 0x0101010101010101, 0x0202020202020202, 0x0303030303030303}

	// evenLanes, widened, makes a permute of two vectors give every other lane.
	evenLanes = [16]byte{0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30}

	// packOrder undoes the interleaving of two rounds of in-lane packing.
	packOrder = [8]uint32{0, 4, 1, 5, 2, 6, 3, 7}

	nibbleCounts = [16]uint8{0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4}

	// keepN[mask] is the shuffle that moves the N-bit lanes chosen by mask to the
	// front. keep8 has a spare entry because it is read 16 bytes at a time.
	keep8  [257][8]uint8
	keep16 [256][16]uint8
	keep64 [16][8]uint32
)

func init() {
	for lane := range laneBits64 {
		laneBits64[lane] = 1 << lane
	}
	for lane := range laneBits16 {
		laneBits16[lane] = 1 << lane
	}
	for lane := range laneBits32 {
		laneBits32[lane] = 1 << lane
	}
	for mask := range 256 {
		for to, rest := 0, uint8(mask); rest != 0; to, rest = to+1, rest&(rest-1) {
			from := uint8(bits.TrailingZeros8(rest))
			keep8[mask][to] = from
			keep16[mask][2*to], keep16[mask][2*to+1] = 2*from, 2*from+1
			if mask < len(keep64) {
				keep64[mask][2*to], keep64[mask][2*to+1] = uint32(2*from), uint32(2*from+1)
			}
		}
	}
}
