package group

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/volley/volley/internal/sample"
)

func TestTableNumbersKeysInOrderOfAppearance(t *testing.T) {
	s := sample.New(t)
	for name, draw := range map[string]func(i int) uint64{
		"dense":           func(int) uint64 { return uint64(s.IntN(50000) - 25000) },
		"ascending":       func(i int) uint64 { return uint64(i) },
		"descending":      func(i int) uint64 { return uint64(-i) },
		"scattered":       func(int) uint64 { return uint64(s.IntN(70000)) << 40 },
		"at the ends":     func(int) uint64 { return uint64(math.MaxInt64-20) + uint64(s.IntN(40)) },
		"dense, then not": func(i int) uint64 { return uint64(s.IntN(100)) << (i / 50000 * 30) },
	} {
		var table Table
		want := map[uint64]uint32{}
		for i := 0; i < 150000; {
			keys := make([]uint64, s.IntN(3000))
			for j := range keys {
				keys[j], i = draw(i), i+1
			}
			numbers := make([]uint32, len(keys))
			table.Find(numbers, keys)
			for j, key := range keys {
				if _, known := want[key]; !known {
					want[key] = uint32(len(want))
				}
				if numbers[j] != want[key] || table.Keys[numbers[j]] != key {
					t.Fatalf("%s: key %#x has number %d, want %d", name, key, numbers[j], want[key])
				}
			}
		}
		if perKey := table.Bytes() / int64(len(want)); perKey > 128 && len(want) > 10000 {
			t.Errorf("%s: a key takes %d bytes", name, perKey)
		}
		table.Free()
	}
}

func TestTextsThatCollideStayApart(t *testing.T) {
	defer func(real func([]byte) uint64) { hashString = real }(hashString)
	hashString = func(text []byte) uint64 { return math.MaxUint64 - uint64(len(text)%2) }
	texts := [][]byte{nil, {}, {0}, {0, 0}, []byte("7 bytes")}
	for i := range 300 {
		texts = append(texts, fmt.Append(nil, "a long text ", i%100))
	}
	var table, other Strings
	numbers := make([]uint32, len(texts))
	table.FindStrings(numbers, texts, make([]uint64, len(texts)))
	other.FindStrings(make([]uint32, 1), texts[50:51], make([]uint64, 1))
	moved := other.MergeStrings(&table)
	for i, text := range texts {
		for _, got := range [][]byte{table.Text(numbers[i]), other.Text(moved[numbers[i]])} {
			if !bytes.Equal(got, text) || (got == nil) != (text == nil) {
				t.Fatalf("text %d is %q, want %q", i, got, text)
			}
		}
	}
	if len(table.Keys) != 105 || len(other.Keys) != 105 {
		t.Errorf("there are %d and %d texts, want 105", len(table.Keys), len(other.Keys))
	}
}

func TestOrder(t *testing.T) {
	s, firsts := sample.New(t), make([]int64, 5000)
	for i := range firsts {
		firsts[i] = s.Int64() >> s.IntN(63)
	}
	order := Order(firsts)
	if !slices.IsSortedFunc(order, func(a, b uint32) int { return cmp.Or(cmp.Compare(firsts[a], firsts[b]), cmp.Compare(a, b)) }) ||
		len(slices.Compact(order)) != len(firsts) {
		t.Error("the order is not sorted and stable")
	}
}
