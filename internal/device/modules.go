package device

import (
	"fmt"
	"strings"
	"sync"

	"github.com/volley/volley/gpu/cuda"
	"github.com/volley/volley/internal/driver"
	"github.com/volley/volley/internal/ptx"
)

// Threads is the size of every block.
const Threads = ptx.Threads

// A module is a family of kernels. Each has its own lock, so several can be compiled at once.
type module struct {
	loading   sync.Mutex
	loaded    driver.Module
	text, log string
}

// module loads a family when it is first needed. A failure is not remembered.
func (d *Device) module(family string) (*module, error) {
	entry, _ := d.modules.LoadOrStore(family, new(module))
	m := entry.(*module)
	m.loading.Lock()
	defer m.loading.Unlock()
	if m.loaded != nil {
		return m, nil
	}
	text, err := cuda.PTX(family)
	if err != nil {
		return nil, err
	}
	loaded, log, err := d.context.Load(text)
	if err != nil {
		return nil, fmt.Errorf("family %s: %w", family, err)
	}
	m.loaded, m.text, m.log = loaded, text, log
	return m, nil
}

// Compile loads a family now, and returns what the driver's compiler said of it.
func (d *Device) Compile(family string) (log string, err error) {
	if err := d.open(); err != nil {
		return "", err
	}
	m, err := d.module(family)
	if err != nil {
		return "", err
	}
	return m.log, nil
}

type kernel struct {
	name       string
	function   driver.Function
	parameters int
	resident   int // blocks that the whole device holds at once
}

func (d *Device) kernel(family, name string) (*kernel, error) {
	if k, ok := d.kernels.Load(name); ok {
		return k.(*kernel), nil
	}
	m, err := d.module(family)
	if err != nil {
		return nil, err
	}
	k, err := d.kernelOf(m.loaded, m.text, name)
	if err == nil {
		d.kernels.Store(name, k)
	}
	return k, err
}

func (d *Device) kernelOf(m driver.Module, text, name string) (*kernel, error) {
	function, resident, err := m.Function(name, Threads)
	if err != nil {
		return nil, err
	}
	_, entry, _ := strings.Cut(text, ".entry "+name+"(")
	parameters, _, _ := strings.Cut(entry, ")")
	return &kernel{name, function, strings.Count(parameters, ".param"), max(resident, 1) * d.info.Multiprocessors}, nil
}
