package fused

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/cast"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/group"
	"github.com/volley/volley/internal/program"
	"github.com/volley/volley/internal/selection"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/internal/view"
)

// A key numbers the groups of the keys up to its own, as pairs of the last key's group
// and its own code. The first needs no pairs, since its codes will do; unless they come
// from a dictionary, which may have values that no row has.
type key struct {
	codes   *vector // has no nulls
	isPairs bool
	pairs   group.Table

	// An ordered dictionary's codes are one more than its order's. Any other key has an encoder.
	node    *program.Node
	order   *selection.Order
	encoder *group.Encoder
}

func (w *Worker) newKey(n *program.Node, isFirst bool) *key {
	k, codes := &key{node: n}, arrow.PrimitiveTypes.Uint32
	if types.Ordered(n.Type) != nil {
		k.isPairs, k.codes = true, w.positionCodes(k)
		return k
	}
	plain, dictionary := w.decoded(n), w.dictionaries.Of(n)
	k.codes = w.newVector(n, codes, func(v *vector) error {
		dst, _ := w.room(v, false)
		return k.encoder.Encode(w.c, view.As[uint32](dst), &plain.Column, 0)
	}, plain)
	if k.isPairs = !isFirst || dictionary != nil; dictionary == nil {
		return k
	}
	byValue := w.overDictionary(n, k.codes, func(c *exec.Context, values *exec.Column) (*exec.Column, error) {
		return k.encoder.EncodeAll(c, values)
	})
	k.codes = w.newVector(n, codes, func(v *vector) error {
		values := byValue.Chunks[0].Values
		if valid := w.c.Validity(&byValue.Column, 0, w.rows); valid != nil {
			k.encoder.FillNulls(w.c, view.As[uint32](values), valid)
		}
		v.Set(w.rows, values, nil)
		return nil
	}, byValue)
	return k
}

func (w *Worker) positionCodes(k *key) *vector {
	encoded := w.vectorOf(k.node)
	return w.newVector(k.node, arrow.PrimitiveTypes.Uint32, func(v *vector) error {
		c := w.c.Inner()
		defer c.End()
		codes, err := k.order.CodesOf(c, &encoded.Column)
		if err != nil {
			return err
		}
		dst, _ := w.room(v, false)
		for row, code := range codes {
			view.As[uint32](dst)[row] = code + 1 // which makes selection.NoCode zero
		}
		_, err = k.order.Ranked()
		return err
	}, encoded)
}

// start readies a key that knows no values.
func (k *key) start(stop <-chan struct{}) {
	k.pairs, k.encoder = group.Table{Stop: stop}, group.NewEncoder(k.node.Type)
	if k.encoder.Values.Stop = stop; types.Ordered(k.node.Type) != nil {
		k.order = selection.NewOrder(types.Ordered(k.node.Type), cast.To)
	}
}

func (k *key) free() {
	k.encoder.Values.Free()
	k.pairs.Free()
	k.order, k.encoder, k.pairs = nil, nil, group.Table{}
}

func (k *key) groups() int {
	if k.isPairs {
		return len(k.pairs.Keys)
	}
	return len(k.encoder.Values.Keys)
}

// merge takes in another worker's key, given the group here of each of its last key's. It returns the same for this one.
func (k *key) merge(other *key, groups []uint32) []uint32 {
	codes := k.encoder.Merge(other.encoder)
	if k.order != nil {
		codes = []uint32{0}
		for _, code := range k.order.Merge(other.order) {
			codes = append(codes, code+1)
		}
	}
	if !k.isPairs {
		return codes
	}
	return k.pairs.MergePairs(&other.pairs, groups, codes)
}

// column returns the values that have some codes, which it may change.
func (k *key) column(c *exec.Context, codes []uint32) (arrow.ArrayData, error) {
	if k.order == nil {
		return k.encoder.Column(c, codes)
	}
	for i := range codes {
		codes[i]--
	}
	return k.order.Encode(c, codes, k.node.Type)
}
