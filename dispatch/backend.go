package dispatch

import (
	"fmt"
	"os"
	"strings"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"
)

// Backend names a set of kernels. The zero value is the default: the one in the
// environment variable VOLLEY_BACKEND, or else the fastest that this machine has.
type Backend string

// The backends.
const (
	Go   Backend = "go"
	AVX2 Backend = "avx2"
)

// A tier is a backend's place in the backends table.
type tier uint8

const (
	tierGo tier = iota
	tierAVX2
	tierCount
)

type backend struct {
	name    Backend
	base    tier // serves the kernels that this backend has no version of
	engine  engine
	missing string // why it cannot run here, or empty
}

const notBuilt = "not part of this build"

// backends lists every backend, slowest first. The table file of each
// architecture registers its kernels and says whether the machine can run them.
var backends = [tierCount]backend{
	tierGo:   {name: Go, engine: cpu{}},
	tierAVX2: {name: AVX2, engine: cpu{}, missing: notBuilt},
}

// BackendStatus says whether a backend can run here.
type BackendStatus struct {
	Backend Backend
	Missing string // why it cannot, or empty
}

// Statuses returns every backend that Volley has, slowest first.
func Statuses() []BackendStatus {
	statuses := make([]BackendStatus, len(backends))
	for i, b := range backends {
		statuses[i] = BackendStatus{b.name, b.missing}
	}
	return statuses
}

// Backends returns the backends that can run here, slowest first.
func Backends() []Backend {
	var available []Backend
	for _, status := range Statuses() {
		if status.Missing == "" {
			available = append(available, status.Backend)
		}
	}
	return available
}

// Resolve returns the backend that serves calls made with b, or an error that
// lists the available ones.
func (b Backend) Resolve() (Backend, error) {
	t, err := b.tier()
	if err != nil {
		return "", err
	}
	return backends[t].name, nil
}

func (b Backend) tier() (tier, error) {
	if b == "" {
		return defaultTier()
	}
	return b.lookUp()
}

var defaultTier = sync.OnceValues(func() (tier, error) {
	if forced := Backend(os.Getenv("VOLLEY_BACKEND")); forced != "" {
		t, err := forced.lookUp()
		if err != nil {
			err = fmt.Errorf("VOLLEY_BACKEND: %w", err)
		}
		return t, err
	}
	fastest := tierCount - 1
	for backends[fastest].missing != "" {
		fastest--
	}
	return fastest, nil
})

func (b Backend) lookUp() (tier, error) {
	reason := "unknown name"
	for t := range backends {
		if backends[t].name == b {
			if reason = backends[t].missing; reason == "" {
				return tier(t), nil
			}
		}
	}
	var names []string
	for _, available := range Backends() {
		names = append(names, string(available))
	}
	return 0, fmt.Errorf("%w: backend %q is not available (%s); this machine has: %s",
		arrow.ErrInvalid, string(b), reason, strings.Join(names, ", "))
}
