package gpu_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley"
	"github.com/volley/volley/gpu"
	"github.com/volley/volley/internal/sample"
)

const failVariable = "VOLLEY_EMULATOR_FAIL"

// everyFamily runs a chain of operations and prints what they give.
func everyFamily(ctx context.Context, values volley.Column) (text string, err error) {
	var held []volley.Column
	step := func(result volley.Column, stepErr error) volley.Column {
		if err == nil {
			err = stepErr
		}
		if stepErr != nil {
			return values // the chain goes on, to show that later calls are safe too
		}
		held = append(held, result)
		return result
	}
	mask := step(volley.Not(ctx, step(volley.Less(ctx, values, 40))))
	kept := step(volley.Filter(ctx, values, mask))
	last := step(volley.Add(ctx, step(volley.Take(ctx, values, step(volley.Cast(ctx, kept, arrow.PrimitiveTypes.Int16)))), 1))
	sum, sumErr := volley.Sum(ctx, last)
	greatest, maxErr := volley.Max(ctx, last)
	for _, result := range held {
		result.Release()
	}
	if err == nil {
		err = errors.Join(sumErr, maxErr)
	}
	return fmt.Sprint(sum, greatest), err
}

// Each kind of driver call fails at each of its places in turn.
func TestEveryFaultIsAnErrorAndLeaksNothing(t *testing.T) {
	sample.Emulator(t)
	f := newFixture(t)
	defer f.device.SetCacheLimit(f.device.Memory() / 4)
	host := counting(9000, 7)
	want := must(everyFamily(volley.WithBackend(f.ctx, "go"), host))
	runs := map[string]func() (string, error){
		"forced": func() (string, error) { return everyFamily(volley.WithBackend(f.ctx, "cuda"), host) },
		"resident": func() (string, error) {
			resident, err := gpu.Upload(f.ctx, host)
			if err != nil {
				return "", err
			}
			defer resident.Release()
			return everyFamily(f.ctx, resident)
		},
	}
	for _, kind := range []string{"alloc", "launch", "copy", "event", "lost"} {
		for name, run := range runs {
			failures := 0
			for ; ; failures++ {
				if f.device.SetCacheLimit(0); kind != "alloc" {
					f.device.SetCacheLimit(1 << 20)
				}
				t.Setenv(failVariable, fmt.Sprint(kind, ":", failures+1))
				got, err := run()
				t.Setenv(failVariable, "")
				if err == nil && got == want {
					break
				}
				if !errors.Is(err, gpu.ErrDevice) || kind == "alloc" && !errors.Is(err, gpu.ErrOutOfMemory) {
					t.Fatalf("%s, with %s %d failing: got %q and error %v", name, kind, failures+1, got, err)
				}
				if got, err := run(); got != want || f.device.Counters().BytesInUse != 0 {
					t.Fatalf("%s, after %s %d failed: got %q, error %v and %+v", name, kind, failures+1, got, err, f.device.Counters())
				}
			}
			if failures < 3 {
				t.Errorf("%s: %s failed only %d times", name, kind, failures)
			}
		}
	}
}

// This uses the second device, which other tests leave with slabs unmade and families unloaded.
func TestFaultsOnFirstUseAreNotRemembered(t *testing.T) {
	sample.Emulator(t)
	f := newFixture(t)
	ctx := volley.WithBackend(gpu.WithDevice(f.ctx, must(gpu.Devices())[1]), "cuda")
	values := must(volley.Cast(background, counting(100, 0), arrow.PrimitiveTypes.Uint8))
	const compilersLog = "emulator error: told to fail"
	for _, fault := range []struct{ kind, mention string }{{"pinned", "pinned memory"}, {"module", compilersLog}} {
		t.Setenv(failVariable, fault.kind+":1")
		if _, err := volley.Subtract(ctx, values, values); !errors.Is(err, gpu.ErrDevice) || !strings.Contains(err.Error(), fault.mention) {
			t.Errorf("with %s failing: %v", fault.kind, err)
		}
	}
	t.Setenv(failVariable, "")
	if got := must(volley.Max(ctx, keep(f, must(volley.Subtract(ctx, values, values))))); got.String() != "0" {
		t.Errorf("afterwards: %s", got)
	}
}

func TestMoreMemoryThanTheDeviceHasIsRefused(t *testing.T) {
	f := newFixture(t)
	if _, err := f.device.Measure(f.ctx, int(f.device.Memory())+1); !errors.Is(err, gpu.ErrOutOfMemory) {
		t.Errorf("got %v", err)
	}
	if rates := must(f.device.Measure(f.ctx, 1<<20)); min(rates.Copy, rates.PinnedUpload, rates.Upload, rates.Download) <= 0 {
		t.Errorf("afterwards: %+v", rates)
	}
}
