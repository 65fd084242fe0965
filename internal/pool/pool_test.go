package pool

import (
	"bytes"
	"slices"
	"sync"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/memory"
)

func poison(b []byte) { copy(b[:cap(b)], bytes.Repeat([]byte{0xFF}, cap(b))) }

func isZero(b []byte) bool { return !slices.ContainsFunc(b, func(v byte) bool { return v != 0 }) }

func TestAllocateReusesZeroesAndAligns(t *testing.T) {
	p := New(1 << 30)
	for size := 1; size < 5<<20; size += 1 + size/3 {
		first := p.Allocate(size)
		poison(first)
		p.Free(first)
		again := p.Allocate(size)
		if &again[:1][0] != &first[:1][0] || len(again) != size || misalignment(again) != 0 || !isZero(again[:cap(again)]) {
			t.Fatalf("size %d: the buffer is not the same one, zeroed and aligned", size)
		}
		if held := len(blockOf(again)); cap(again) != size || held > size+size/4+Alignment {
			t.Fatalf("size %d has capacity %d, in a block of %d", size, cap(again), held)
		}
	}
}

func TestOtherMemoryIsNeverPooled(t *testing.T) {
	p := New(1 << 20)
	p.Free(memory.NewGoAllocator().Allocate(4096))
	p.Free(p.Allocate(4096)[64:])
	if p.Free(nil); p.Idle() != 0 {
		t.Fatalf("the pool took %d bytes that are not its own", p.Idle())
	}
}

func TestReallocateKeepsTheStartAndZeroesTheRest(t *testing.T) {
	p := New(1 << 20)
	b := p.Allocate(100)
	poison(b)
	b = p.Reallocate(10, b)
	for _, size := range []int{90, 5000} {
		if b = p.Reallocate(size, b); len(b) != size || bytes.Count(b[:10], []byte{0xFF}) != 10 || !isZero(b[10:]) {
			t.Fatalf("after growing to %d: %x", size, b)
		}
	}
}

func TestADirtyBufferCanGrowAndIsReturnedOnce(t *testing.T) {
	p := New(1 << 20)
	buffer := NewDirtyBuffer(p, 128)
	buffer.Bytes()[127] = 7
	buffer.Resize(1000)
	if buffer.Bytes()[127] != 7 || !isZero(buffer.Bytes()[128:]) {
		t.Fatal("growing changed the contents")
	}
	buffer.Release()
	NewDirtyBuffer(p, 128).Release()
	if p.Idle() != 128 {
		t.Fatalf("the pool holds %d bytes, want 128", p.Idle())
	}
}

func TestOldSizesMakeWayForNew(t *testing.T) {
	p := New(8 << 10)
	var small [][]byte
	for range 100 {
		small = append(small, p.Allocate(256))
	}
	for _, b := range small {
		p.Free(b)
	}
	large := p.Allocate(4 << 10)
	p.Free(large)
	p.Free(p.Allocate(9 << 10))
	if p.Idle() != 8<<10 || &p.Allocate(4 << 10)[0] != &large[0] {
		t.Fatalf("a full pool did not keep the newest size; it holds %d bytes", p.Idle())
	}
}

func TestGoroutinesNeverShareABufferOrPassTheLimit(t *testing.T) {
	const limit = 16 << 10
	p := New(limit)
	var wg sync.WaitGroup
	for id := range 8 {
		wg.Go(func() {
			for i := range 2000 {
				b := p.Allocate(1 + i*37%9000)
				if !isZero(b) || p.Idle() > limit {
					t.Errorf("a buffer is dirty, or the pool holds %d bytes", p.Idle())
					return
				}
				b[0], b[len(b)-1] = byte(id+1), byte(id+1)
				p.Free(b)
			}
		})
	}
	wg.Wait()
}
