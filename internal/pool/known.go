package pool

import (
	"runtime"
	"sync"
	"unsafe"
	"weak"
)

// knownBlocks maps the address of each block that Allocate has handed out to a
// knownBlock, without keeping it alive.
var knownBlocks sync.Map

type knownBlock struct {
	start    weak.Pointer[byte]
	capacity int
}

func addressOf(b []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(b))) }

func (b *block) makeKnown() {
	if b.known {
		return
	}
	b.known = true
	address, entry := addressOf(b.bytes), knownBlock{weak.Make(&b.bytes[0]), len(b.bytes)}
	knownBlocks.Store(address, entry)
	runtime.AddCleanup(&b.bytes[0], func(entry knownBlock) { knownBlocks.CompareAndDelete(address, entry) }, entry)
}

// blockOf returns the whole of the block that b starts, or nil if b is other memory.
func blockOf(b []byte) []byte {
	if entry, ok := knownBlocks.Load(addressOf(b)); ok {
		if start := entry.(knownBlock).start.Value(); start != nil {
			return unsafe.Slice(start, entry.(knownBlock).capacity)
		}
	}
	return nil
}
