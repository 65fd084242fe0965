package dispatch

import (
	"context"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow/compute"

	"github.com/volley/volley/internal/cuda"
	"github.com/volley/volley/internal/driver"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/function"
	"github.com/volley/volley/internal/isa"
	"github.com/volley/volley/internal/mapping"
)

// A placement says where a call on host operands runs.
type placement uint8

const (
	onCPU placement = iota
	onGPU
	whereFaster
)

// Settings returns how the context's calls run on the CPU. It serves Volley's own packages.
func Settings(ctx context.Context) (settings exec.Settings, err error) {
	_, err = ConfigOf(ctx).apply(ctx, &settings)
	settings.Mem = compute.GetAllocator(ctx)
	return settings, err
}

// apply fills in settings that are zero, but for their allocator. That is quicker than a copy.
func (config Config) apply(ctx context.Context, s *exec.Settings) (place placement, err error) {
	s.Ctx, s.Threads = ctx, config.Threads
	if config.Trace != nil {
		s.ISA.Record = config.Trace.record
	}
	if s.ISA.Set, err = config.Backend.set(); s.ISA.Set == isa.CUDA {
		place, s.ISA.Set = onGPU, fastestCPU()
	} else if driver.Built && !config.ForcesBackend() {
		place = whereFaster
	}
	return place, err
}

// Call runs an entry of the table of functions. It serves Volley's own packages; programs use volley.Call.
// The result is a column, an aggregate's scalar, or a selection of the first operand's kind of data.
func Call(ctx context.Context, f *function.Function, operands ...any) (result any, err error) {
	for again, gpuFailed := true, false; again; gpuFailed = true { // if the router sent it there
		c, routed := exec.Blank(), routedCall{}
		place, unavailable := ConfigOf(ctx).apply(ctx, &c.Settings)
		if c.Mem = compute.GetAllocator(ctx); gpuFailed {
			place = onCPU
		}
		b := function.BoundOf(c, f)
		switch err = ctx.Err(); {
		case unavailable != nil:
			err = unavailable
		case err != nil:
		case mapping.Count() > 0:
			err = mapping.Guard(func() (err error) { result, err = call(c, b, operands, place, &routed); return err })
		default:
			result, err = call(c, b, operands, place, &routed)
		}
		again = routed.finish(err)
		b.Close()
		c.End()
	}
	if err != nil {
		return nil, named(f.Name, err)
	}
	return result, nil
}

// call never copies an operand from a GPU behind the caller's back.
func call(c *exec.Context, b *function.Bound, operands []any, place placement, routed *routedCall) (any, error) {
	if err := b.Open(c, operands); err != nil {
		return nil, err
	}
	if !b.IsIdentity && (c.Device != nil || place != onCPU && isWorthAsking(c, place)) {
		err := cuda.Check(b)
		if err != nil && c.Device != nil {
			return nil, err
		}
		if err == nil && (c.Device != nil || offloads(c, b, place, routed)) {
			cuda.Offload(c, b)
		}
	}
	return b.Call(c)
}

func named(operation string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("volley: %s: %w", operation, err)
}
