package gpu_test

import (
	"errors"
	"fmt"
	"sync"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley"
	"github.com/volley/volley/gpu"
	"github.com/volley/volley/internal/sample"
)

func (f fixture) newStream() *gpu.Stream {
	s := must(f.device.NewStream())
	f.Cleanup(func() {
		if err := s.Close(); err != nil {
			f.Error(err)
		}
	})
	return s
}

func floats(rows int, plus float64) arrow.Array {
	return must(volley.Add(background, counting(rows, 0), plus)).(arrow.Array)
}

func TestAnArrayIsReadyOnAnyStream(t *testing.T) {
	f := newFixture(t)
	first, second := gpu.WithStream(f.ctx, f.newStream()), gpu.WithStream(f.ctx, f.newStream())
	values := keep(f, must(gpu.Upload(first, floats(5000, 0))))
	shifted := keep(f, must(volley.Add(first, values, 0.5))) // only queued
	f.holds(keep(f, must(volley.Add(second, shifted, 0.25))), floats(5000, 0.75))
}

func TestReleasedMemoryIsNotReusedUnderQueuedWork(t *testing.T) {
	f := newFixture(t)
	defer f.device.SetCacheLimit(f.device.Memory() / 4)
	for _, limit := range []int64{0, 1 << 20} {
		f.device.SetCacheLimit(limit)
		values := must(gpu.Upload(f.ctx, floats(5000, 0)))
		shifted := keep(f, must(volley.Add(gpu.WithStream(f.ctx, f.newStream()), values, 0.5)))
		values.Release()
		f.holds(f.upload(floats(5000, 99)), floats(5000, 99))
		f.holds(shifted, floats(5000, 0.5))
	}
}

func TestEventsAndClosing(t *testing.T) {
	f := newFixture(t)
	producer, consumer := f.newStream(), f.newStream()
	start := must(producer.Record())
	result := keep(f, must(volley.Add(gpu.WithStream(f.ctx, producer), f.upload(floats(50000, 0)), 1.5)))
	if err := consumer.Wait(must(producer.Record())); err != nil {
		t.Fatal(err)
	}
	if elapsed, err := must(consumer.Record()).Since(start); elapsed <= 0 || err != nil || producer.Handle() == 0 {
		t.Errorf("between the events: %v, %v", elapsed, err)
	}

	if err := producer.Close(); err != nil {
		t.Fatal(err)
	}
	f.holds(result, floats(50000, 1.5))
	for _, err := range []error{sample.ErrorOf(volley.Sum(gpu.WithStream(f.ctx, producer), result)), producer.Synchronize(), must(f.device.DefaultStream()).Close()} {
		if !errors.Is(err, arrow.ErrInvalid) {
			t.Errorf("got %v, want ErrInvalid", err)
		}
	}
}

func TestChoiceOfDevice(t *testing.T) {
	f := newFixture(t)
	devices := must(gpu.Devices())
	if len(devices) < 2 {
		sample.Lacks(t, "second-gpu", "there is one device")
	}
	second := keep(f, must(gpu.Upload(gpu.WithDevice(f.ctx, devices[1]), floats(100, 0))))
	sum := keep(f, must(volley.Add(f.ctx, second, floats(100, 0))))
	if f.holds(keep(f, must(volley.Divide(f.ctx, sum, 2))), floats(100, 0)); sum.(*gpu.Array).Device() != devices[1] {
		t.Error("a result is not on its operand's device")
	}
	if _, err := volley.Add(f.ctx, second, f.upload(floats(100, 0))); !errors.Is(err, arrow.ErrInvalid) {
		t.Errorf("operands on two devices gave %v", err)
	}
}

func TestManyGoroutines(t *testing.T) {
	f := newFixture(t)
	shared := f.upload(counting(3000, 5))
	var wg sync.WaitGroup
	for id := range 12 {
		ctx := f.ctx
		if id%2 == 0 {
			ctx = gpu.WithStream(ctx, f.newStream())
		}
		wg.Go(func() {
			for round := range 15 {
				limit := 100*id + round + 2
				own := must(gpu.Upload(ctx, counting(3000, 0)))
				mask := must(volley.Less(ctx, own, limit))
				kept := must(volley.Filter(ctx, shared, mask))
				own.Release()
				mask.Release()
				fifths := (limit - 1) / 5
				if got, want := must(volley.Sum(ctx, kept)).String(), fmt.Sprint(limit*(limit-1)/2-5*fifths*(fifths+1)/2); got != want {
					t.Errorf("below %d the sum is %s, want %s", limit, got, want)
				}
				kept.Release()
			}
		})
	}
	wg.Wait()
}
