package dispatch

import (
	"fmt"
	"os"
	"strings"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/gpu"
	"github.com/volley/volley/internal/device"
	"github.com/volley/volley/internal/isa"
)

// Backend names a set of kernels. The zero value is the default: the one in the
// environment variable VOLLEY_BACKEND, or else the fastest that the CPU has.
type Backend string

// The backends.
const (
	Go     Backend = "go"
	AVX2   Backend = "avx2"
	AVX512 Backend = "avx512"
	NEON   Backend = "neon"
	CUDA   Backend = "cuda"
)

type backend struct {
	name       Backend
	masksTails bool   // its loops take any number of rows, not only whole blocks
	missing    string // why it cannot run here, or empty

	// probe replaces missing for a GPU, whose driver is not opened until it is asked for.
	probe func() string
}

func init() { registerAssembly() }

func (b *backend) whyMissing() string {
	if b.probe != nil {
		return b.probe()
	}
	return b.missing
}

func probeGPU() string {
	if _, err := device.All(); err != nil {
		return strings.TrimPrefix(err.Error(), gpu.ErrNoDevice.Error()+": ")
	}
	return ""
}

const notBuilt = "not part of this build"

// backends lists the CPU backends, slowest first, and then the GPU. The table file of each
// architecture registers its kernels and says whether the machine can run them.
var backends = [isa.SetCount]backend{
	isa.Portable: {name: Go},
	isa.NEON:     {name: NEON, missing: notBuilt},
	isa.AVX2:     {name: AVX2, missing: notBuilt},
	isa.AVX512:   {name: AVX512, masksTails: true, missing: notBuilt},
	isa.CUDA:     {name: CUDA, probe: probeGPU},
}

// BackendStatus says whether a backend can run here.
type BackendStatus struct {
	Backend Backend
	Missing string // why it cannot, or empty
}

// Statuses returns every backend that Volley has.
func Statuses() []BackendStatus {
	statuses := make([]BackendStatus, len(backends))
	for i, b := range backends {
		statuses[i] = BackendStatus{b.name, b.whyMissing()}
	}
	return statuses
}

// Backends returns the backends that can run here: [CPUBackends], then any GPU's.
func Backends() []Backend { return available(backends[:]) }

// CPUBackends returns those that this CPU can run, slowest first. It opens no GPU driver.
func CPUBackends() []Backend { return available(backends[:isa.CUDA]) }

func available(among []backend) (names []Backend) {
	for _, b := range among {
		if b.whyMissing() == "" {
			names = append(names, b.name)
		}
	}
	return names
}

// Resolve returns the backend that serves calls made with b, or an error that
// lists the available ones.
func (b Backend) Resolve() (Backend, error) {
	t, err := b.set()
	if err != nil {
		return "", err
	}
	return backends[t].name, nil
}

func (b Backend) set() (isa.Set, error) {
	if b == "" {
		return defaultSet()
	}
	return b.lookUp()
}

var defaultSet = sync.OnceValues(func() (isa.Set, error) {
	if forced := forcedByEnvironment(); forced != "" {
		t, err := forced.lookUp()
		if err != nil {
			err = fmt.Errorf("VOLLEY_BACKEND: %w", err)
		}
		return t, err
	}
	return fastestCPU(), nil
})

func fastestCPU() isa.Set {
	fastest := isa.CUDA - 1
	for backends[fastest].missing != "" {
		fastest--
	}
	return fastest
}

var forcedByEnvironment = sync.OnceValue(func() Backend { return Backend(os.Getenv("VOLLEY_BACKEND")) })

func (b Backend) lookUp() (isa.Set, error) {
	reason := "unknown name"
	for t := range backends {
		if backends[t].name == b {
			if reason = backends[t].whyMissing(); reason == "" {
				return isa.Set(t), nil
			}
		}
	}
	var names []string
	for _, name := range Backends() {
		names = append(names, string(name))
	}
	return 0, fmt.Errorf("%w: backend %q is not available (%s); this machine has: %s",
		arrow.ErrInvalid, string(b), reason, strings.Join(names, ", "))
}
