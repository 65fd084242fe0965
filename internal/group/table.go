// Package group gives each distinct key a number, counting from zero.
package group

import (
	"math/bits"
	"math/rand/v2"

	"github.com/volley/volley/internal/pool"
	"github.com/volley/volley/kernels/prefetch"
)

// A Table numbers 64-bit keys in order of first appearance. Keys that lie close
// together index an array directly; others are hashed. The zero value is ready.
type Table struct {
	// Keys holds the key of each number. That of Null means nothing.
	Keys []uint64
	// Once Stop is closed, long work is cut short, and the numbers mean nothing.
	Stop <-chan struct{}

	null        uint32 // numbers are stored plus one, so that zero means none
	least, most int64

	direct []uint32 // by key - base
	base   uint64
	slots  []slot // a power of two, with linear probing
	starts uint32 // a mask of the slots where a probe may start
}

type slot struct {
	key    uint64
	number uint32
}

// Beyond cachedSlots, a probe starts at the first of the slots in a cache line.
const cachedSlots, lineSlots = 1 << 15, 4

// start returns where to probe for a key.
func (t *Table) start(key uint64) uint32 { return uint32(hash(key, seed)) & t.starts }

// seed keeps any one set of keys from always colliding.
var seed = rand.Uint64()

func hash(key, seed uint64) uint64 {
	high, low := bits.Mul64(key^seed, 0x9E3779B97F4A7C15)
	return (high ^ low) * 0xD6E8FEB86659FD93 >> 32
}

// Bytes returns the memory that the table holds.
func (t *Table) Bytes() int64 {
	return 8*int64(cap(t.Keys)) + 4*int64(cap(t.direct)) + 16*int64(len(t.slots))
}

// Free gives the table's memory back. Nothing may use it afterwards.
func (t *Table) Free() {
	t.dropIndex()
	pool.Recycle(t.Keys)
}

func (t *Table) dropIndex() {
	pool.Recycle(t.direct)
	pool.Recycle(t.slots)
	t.direct, t.slots = nil, nil
}

// Null returns the number that stands for null, which it adds if need be.
func (t *Table) Null() uint32 {
	if t.null == 0 {
		t.null = t.add(0)
	}
	return t.null - 1
}

// IsNull reports whether a number is that of Null.
func (t *Table) IsNull(number uint32) bool { return number+1 == t.null }

// Find stores the number of each key.
func (t *Table) Find(numbers []uint32, keys []uint64) {
	for len(keys) > 0 {
		var done int
		switch {
		case t.slots == nil:
			done = findDirect(numbers, keys, t.direct, t.base)
		case len(t.slots) <= cachedSlots:
			done = findCached(numbers, keys, t.slots)
		default:
			done = t.findInMemory(numbers, keys)
		}
		if done < len(keys) && len(t.slots) <= cachedSlots {
			numbers[done] = t.FindOne(keys[done])
			done++
		}
		numbers, keys = numbers[done:], keys[done:]
	}
}

// findDirect and findCached stop at a new key.
func findDirect(numbers []uint32, keys []uint64, direct []uint32, base uint64) int {
	numbers = numbers[:len(keys)]
	for i, key := range keys {
		at := key - base
		if at >= uint64(len(direct)) || direct[at] == 0 {
			return i
		}
		numbers[i] = direct[at] - 1
	}
	return len(keys)
}

func findCached(numbers []uint32, keys []uint64, slots []slot) int {
	numbers, seed := numbers[:len(keys)], seed
	for i, key := range keys {
		s := probe(slots, key, hash(key, seed))
		if s.number == 0 {
			return i
		}
		numbers[i] = s.number - 1
	}
	return len(keys)
}

// probe returns the slot that holds a key, or the empty one where it belongs.
func probe(slots []slot, key, at uint64) *slot {
	for ; ; at++ {
		if s := &slots[at&uint64(len(slots)-1)]; s.key == key || s.number == 0 {
			return s
		}
	}
}

// placed returns where to probe for each of the first keys, as many as room holds.
func (t *Table) placed(room *[1024]uint32, keys []uint64) []uint32 {
	places := room[:min(len(keys), len(room))]
	for i := range places {
		places[i] = t.start(keys[i])
	}
	return places
}

// findInMemory first looks only in each key's own cache line, without a branch: nearly
// all keys are there, but where in it cannot be predicted.
func (t *Table) findInMemory(numbers []uint32, keys []uint64) int {
	var room [1024]uint32
	places := t.placed(&room, keys)
	for start := 0; start < len(places); start += prefetch.Rows {
		prefetch.Ahead(t.slots, places, start)
		findInLines(numbers[start:], keys[start:], places[start:min(start+prefetch.Rows, len(places))], t.slots)
	}
	var missed, nextLines [len(room)]uint32
	misses := 0
	for i, number := range numbers[:len(places)] {
		missed[misses%len(room)], nextLines[misses%len(room)] = uint32(i), places[i]+lineSlots
		misses += int((uint64(number) + 1) >> 32)
	}
	for i, row := range missed[:misses] {
		if i%prefetch.Rows == 0 {
			prefetch.Ahead(t.slots, nextLines[:misses], i)
		}
		numbers[row] = t.FindOne(keys[row])
	}
	return len(places)
}

func findInLines(numbers []uint32, keys []uint64, places []uint32, slots []slot) {
	numbers, keys = numbers[:len(places)], keys[:len(places)]
	for i, place := range places {
		key, line := keys[i], (*[lineSlots]slot)(slots[place:int(place)+lineSlots])
		numbers[i] = (line[0].numberOf(key) | line[1].numberOf(key) | line[2].numberOf(key) | line[3].numberOf(key)) - 1
	}
}

// numberOf returns zero if the slot has another key.
func (s *slot) numberOf(key uint64) uint32 {
	_, same := bits.Sub64(s.key^key, 1, 0)
	return s.number & -uint32(same)
}

// FindOne is Find for one key.
func (t *Table) FindOne(key uint64) uint32 {
	if t.slots != nil {
		s := probe(t.slots, key, uint64(t.start(key)))
		if s.number != 0 {
			return s.number - 1
		}
		if len(t.Keys) < len(t.slots)/sparseness(len(t.slots)) {
			*s = slot{key, t.addKey(key)}
			return s.number - 1
		}
	} else if at := key - t.base; at < uint64(len(t.direct)) {
		if t.direct[at] == 0 {
			t.direct[at] = t.addKey(key)
		}
		return t.direct[at] - 1
	}
	number := t.addKey(key)
	t.rebuild()
	return number - 1
}

// sparseness is the least slots for each key. While the slots fit in cache, a
// mispredicted second probe costs more than the room does.
func sparseness(slots int) int {
	if slots <= 1<<12 {
		return 16
	}
	return 2
}

func (t *Table) add(key uint64) uint32 {
	t.Keys = pool.Grown(t.Keys, len(t.Keys)+1)
	t.Keys[len(t.Keys)-1] = key
	return uint32(len(t.Keys))
}

func (t *Table) addKey(key uint64) uint32 {
	if t.direct == nil && t.slots == nil {
		t.least, t.most = int64(key), int64(key)
	}
	t.least, t.most = min(t.least, int64(key)), max(t.most, int64(key))
	return t.add(key)
}

// Below leapingSlots, a table that has left the cache grows fourfold: rehashing costs more than the room.
const leapingSlots = 1 << 20

// rebuild makes room for at least twice the keys, or twice their range.
func (t *Table) rebuild() {
	span, size := uint64(t.most-t.least), 256
	for size < 2*(len(t.Keys)-1)*sparseness(size) {
		size *= 2
	}
	if size > cachedSlots && size < leapingSlots {
		size *= 2
	}
	t.dropIndex()
	if span < max(1<<13, 8*uint64(len(t.Keys))) {
		t.indexDirectly(span)
	} else {
		t.indexByHash(size)
	}
}

func (t *Table) indexDirectly(span uint64) {
	margin := span/2 + 16
	t.direct, t.base = pool.Grown([]uint32(nil), int(span+2*margin)), uint64(t.least)-margin
	for i, key := range t.Keys {
		if !t.IsNull(uint32(i)) {
			t.direct[key-t.base] = uint32(i + 1)
		}
	}
}

func (t *Table) indexByHash(size int) {
	if t.slots, t.starts = pool.Grown([]slot(nil), size), uint32(size-1); size > cachedSlots {
		t.starts &^= lineSlots - 1
	}
	var room [1024]uint32
	for first := 0; first < len(t.Keys) && !isClosed(t.Stop); first += len(room) {
		places := t.placed(&room, t.Keys[first:])
		for i, place := range places {
			if i%prefetch.Rows == 0 {
				prefetch.Ahead(t.slots, places, i)
			}
			if key := t.Keys[first+i]; !t.IsNull(uint32(first + i)) {
				*probe(t.slots, key, uint64(place)) = slot{key, uint32(first + i + 1)}
			}
		}
	}
}

// Merge adds the keys of another table, and returns the number here of each number there.
func (t *Table) Merge(other *Table) []uint32 {
	numbers, before := make([]uint32, len(other.Keys)), 0
	if other.null != 0 {
		before = int(other.null)
		t.findMany(numbers, other.Keys[:before-1])
		numbers[before-1] = t.Null()
	}
	t.findMany(numbers[before:], other.Keys[before:])
	return numbers
}

// keysPerCheck is how often long work looks whether it should stop.
const keysPerCheck = 1 << 16

func isClosed(stop <-chan struct{}) bool {
	select {
	case <-stop:
		return true
	default:
		return false
	}
}

// findMany is Find, which heeds Stop.
func (t *Table) findMany(numbers []uint32, keys []uint64) {
	for first := 0; first < len(keys) && !isClosed(t.Stop); first += keysPerCheck {
		t.Find(numbers[first:], keys[first:min(first+keysPerCheck, len(keys))])
	}
}
