package pool

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

const hugePage = 2 << 20

// adviseHugePages asks for huge pages under a large buffer, which makes first
// touching it and reading it at random cheaper.
func adviseHugePages(b []byte) {
	if len(b) < 2*hugePage {
		return
	}
	b = b[-uintptr(unsafe.Pointer(&b[0]))%hugePage:]
	_ = unix.Madvise(b[:len(b)&^(hugePage-1)], unix.MADV_HUGEPAGE) // only advice
}
