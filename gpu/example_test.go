package gpu_test

import (
	"context"
	"errors"
	"fmt"

	"github.com/volley/volley"
	"github.com/volley/volley/gpu"
)

// This keeps a column on the GPU if there is one. The calls are the same either way.
func Example() {
	ctx := context.Background()
	var values volley.Column = counting(100, 0)

	if resident, err := gpu.Upload(ctx, values); err == nil {
		defer resident.Release()
		values = resident
	} else if !errors.Is(err, gpu.ErrNoDevice) {
		panic(err)
	}

	mask := must(volley.GreaterEqual(ctx, values, 97))
	defer mask.Release()
	top := must(volley.Filter(ctx, values, mask))
	defer top.Release()
	fmt.Println(must(volley.Sum(ctx, top)))
	// Output: 294
}
