package group

// Pair stores the keys that stand for pairs of numbers.
func Pair(keys []uint64, firsts, seconds []uint32) {
	firsts, seconds = firsts[:len(keys)], seconds[:len(keys)]
	for i := range keys {
		keys[i] = uint64(firsts[i])<<32 | uint64(seconds[i])
	}
}

// Unpair returns the pairs that have these numbers.
func (t *Table) Unpair(numbers []uint32) (firsts, seconds []uint32) {
	firsts, seconds = make([]uint32, len(numbers)), make([]uint32, len(numbers))
	for i, number := range numbers {
		firsts[i], seconds[i] = uint32(t.Keys[number]>>32), uint32(t.Keys[number])
	}
	return firsts, seconds
}

// MergePairs is Merge for tables of pairs, given what each of their numbers has become.
func (t *Table) MergePairs(other *Table, firsts, seconds []uint32) []uint32 {
	keys, numbers := make([]uint64, len(other.Keys)), make([]uint32, len(other.Keys))
	for i, key := range other.Keys {
		keys[i] = uint64(firsts[key>>32])<<32 | uint64(seconds[uint32(key)])
	}
	t.findMany(numbers, keys)
	return numbers
}
