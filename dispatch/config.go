package dispatch

import (
	"context"
	"slices"
	"sync"

	"github.com/volley/volley/internal/isa"
)

// Config says how calls run. The zero value is the default.
type Config struct {
	// Backend forces a backend.
	Backend Backend
	// Threads limits the goroutines that one call uses. Zero means GOMAXPROCS.
	Threads int
	// Trace, if not nil, records the kernels that calls use.
	Trace *Trace
}

// ForcesBackend reports whether Backend, or else the environment, names one.
func (config Config) ForcesBackend() bool { return config.Backend != "" || forcedByEnvironment() != "" }

type configKey struct{}

// WithConfig returns a context under which calls run as config says.
func WithConfig(ctx context.Context, config Config) context.Context {
	return context.WithValue(ctx, configKey{}, &config)
}

// ConfigOf returns the context's configuration.
func ConfigOf(ctx context.Context) Config {
	if config, ok := ctx.Value(configKey{}).(*Config); ok {
		return *config
	}
	return Config{}
}

// Kernel identifies one backend's version of a loop.
type Kernel struct {
	Name    string // such as "sum/float64" or "filter/32"
	Backend Backend
}

func (k Kernel) String() string { return k.Name + "@" + string(k.Backend) }

// A Trace records which kernels served the calls made with it. The zero value
// is ready, and it is safe for concurrent use. A vector kernel leaves the last
// rows of an input, fewer than 64, to its portable version; that is not recorded.
type Trace struct {
	mu      sync.Mutex
	kernels []Kernel
}

// Kernels returns each kernel used so far, once, in order of first use.
func (t *Trace) Kernels() []Kernel {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.kernels)
}

func (t *Trace) record(name string, served isa.Set) {
	used := Kernel{name, backends[served].name}
	t.mu.Lock()
	defer t.mu.Unlock()
	if !slices.Contains(t.kernels, used) {
		t.kernels = append(t.kernels, used)
	}
}
