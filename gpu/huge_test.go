package gpu_test

import (
	"fmt"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley"
	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/sample"
)

// TestMoreRowsThanThirtyTwoBitsCount needs 14 GB of device memory.
func TestMoreRowsThanThirtyTwoBitsCount(t *testing.T) {
	sample.Setting(t, "huge", "VOLLEY_TEST_HUGE")
	f := newFixture(t)
	past := int64(1) << 32
	bytes := make([]byte, past+100)
	bytes[7], bytes[past+7], bytes[past+99] = 1, 2, 200
	values := f.upload(data.ArrayOver(arrow.PrimitiveTypes.Uint8, bytes))

	kept := keep(f, must(volley.Filter(f.ctx, values, keep(f, must(volley.Greater(f.ctx, values, 0))))))
	indices := must(volley.Add(background, counting(8, 0), past))
	got := fmt.Sprint(must(volley.Sum(f.ctx, values)), keep(f, must(kept.Download(f.ctx))), must(volley.Max(f.ctx, keep(f, must(volley.Take(f.ctx, values, indices))))),
		sample.ErrorOf(volley.Cast(f.ctx, values, arrow.PrimitiveTypes.Int8)))
	if want := "203 [1 2 200] 2 volley: cast: invalid: row 4294967395: value 200 is out of range for int8"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
