package ptx

import (
	"math/rand/v2"
	"strings"
	"testing"
)

// drawn describes one of a few hundred kernels, with any arguments.
func drawn(r *rand.Rand) *Launch {
	k, width := New("rows"), 4<<r.IntN(2)
	x, suffix := k.Load(uint64(4096+width*r.IntN(2)), width), map[int]string{4: "int32", 8: "int64"}[width]
	bound := k.Argument(r.Uint64())
	if r.IntN(2) == 0 {
		bound = k.Constant(r.Uint64N(2))
	}
	if width == 4 {
		bound = k.Low(bound)
	}
	if r.IntN(2) == 0 {
		k.Keep(k.LoadBit(r.Uint64(), r.Uint64()))
	}
	holds := k.Apply([]string{"less_", "equal_"}[r.IntN(2)]+suffix, x[0], bound)[0]
	switch r.IntN(3) {
	case 0:
		k.StoreBit(r.Uint64(), holds)
	case 1:
		k.OneRowAtATime()
		fallthrough
	default:
		k.Check(r.Uint64(), holds)
	}
	return k.Launch(r.IntN(1e6))
}

func TestKeysAreEqualExactlyWhenTextsAre(t *testing.T) {
	r, texts, keys := rand.New(rand.NewPCG(1, 2)), map[[32]byte]string{}, map[string][32]byte{}
	for range 3000 {
		l := drawn(r)
		text := l.Text()
		if known, ok := texts[l.Key]; ok && known != text {
			t.Fatalf("one key stands for\n%s\nand\n%s", known, text)
		} else if known, ok := keys[text]; ok && known != l.Key {
			t.Fatalf("two keys stand for\n%s", text)
		}
		texts[l.Key], keys[text] = text, l.Key
	}
	if len(texts) < 50 || len(texts) > 200 {
		t.Errorf("there are %d kernels", len(texts))
	}
}

func TestLoadsAfterAFilterAreSkippedWhereNoRowIsLive(t *testing.T) {
	k := New("rows")
	k.Keep(k.IsSet(k.Load(4096, 4)[0]))
	k.Check(0, k.IsSet(k.Load(8192, 8)[0]))
	tiles, _, _ := strings.Cut(k.Launch(1e6).Text(), "$singles:")
	if plain, guarded := strings.Count(tiles, "\nld.global.nc.v4.u32"), strings.Count(tiles, "@%any ld.global.nc.v2.u64"); plain != 2 || guarded != 4 {
		t.Errorf("eight rows take %d loads of the first column, and %d guarded ones of the second:\n%s", plain, guarded, tiles)
	}
}

func TestASliceIsAlignedByItsHeadUnlessTheKernelStores(t *testing.T) {
	for stores, want := range map[bool]uint64{false: 13, true: 0} {
		k := New("rows")
		if holds := k.IsSet(k.Load(4096+3, 1)[0]); stores {
			k.StoreBit(8192, holds)
		} else {
			k.Check(0, holds)
		}
		if l := k.Launch(1e6); l.Parameters[1] != want || strings.Contains(l.Text(), ".v4.") == stores {
			t.Errorf("stores %t: the head is %d rows, want %d; in\n%s", stores, l.Parameters[1], want, l.Text())
		}
	}
}
