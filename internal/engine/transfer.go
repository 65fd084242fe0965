package engine

import (
	"sync"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/gpu"
	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/device"
	"github.com/volley/volley/internal/program"
)

// loadBytes is the most that goes up at one time. Three such loads are on the device
// at once, so input of any size streams through it.
const loadBytes = 128 << 20

// longestHold is how long rows wait for others to fill their load, since a source may go quiet.
const longestHold = 100 * time.Millisecond

// Upload sends rows to a GPU. It joins small batches and cuts large ones. It holds back no more
// than it has already sent, so that the first rows of a slow stream are not kept waiting.
type Upload struct {
	Columns string // for Explain

	step              *StepRun
	mu                sync.Mutex
	emit              Emit
	waiting           []program.Batch
	loaders           []*device.Loader // one for each column
	rows              int
	bytes, sent, most float64
	overdue           *time.Timer // sends what is waiting
	err               error       // of a flush
}

func (l *Upload) Plan(s *Step) Traits {
	return Traits{Lines: []string{"upload " + l.Columns}, Needs: s.Gives, IsTransfer: true}
}

func (*Upload) Start(s *StepRun) (Stage, error) {
	return &Upload{step: s, most: float64(min(loadBytes, s.plan.MemoryLimit/4))}, nil
}

// Flush returns the error of any flush so far.
func (l *Upload) Flush() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.err == nil {
		defer l.step.since(time.Now(), 1)
		if l.err = recovering(l.send); l.err != nil {
			l.step.stopReading()
		}
	}
	return l.err
}

func (l *Upload) Close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.empty()
	for _, loader := range l.loaders {
		loader.Close()
	}
}

func (l *Upload) empty() {
	if l.overdue != nil {
		l.overdue.Stop()
	}
	data.ReleaseAll(&l.waiting)
	l.rows, l.bytes, l.overdue = 0, 0, nil
}

func (l *Upload) Push(m Morsel, emit Emit) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.emit = emit; l.err != nil {
		return l.err
	}
	b := m.Batch
	perRow := 0.25
	for i, col := range data.AllAs[arrow.Array](b.Columns) {
		if perRow += device.BytesPerRow(col.Data()); i == len(l.loaders) {
			l.loaders = append(l.loaders, device.NewLoader(int(l.most)))
		}
	}
	for start := 0; start < b.Rows; {
		if !l.admit(b) {
			if err := l.send(); err != nil {
				return err
			}
			l.admit(b) // as the first of its load
		}
		end := start + min(b.Rows-start, int((l.most-l.bytes)/perRow)+1)
		part, err := b.Slice(start, end)
		if err != nil {
			return err
		}
		l.waiting, l.rows, l.bytes, start = append(l.waiting, part), l.rows+part.Rows, l.bytes+perRow*float64(part.Rows), end
		if l.bytes >= min(l.sent, l.most) {
			if err := l.send(); err != nil {
				return err
			}
		}
	}
	if l.rows > 0 && l.overdue == nil && !l.step.readsMemory() {
		l.overdue = time.AfterFunc(longestHold, func() { _ = l.Flush() }) // which keeps the error
	}
	return nil
}

// admit reports whether a batch's dictionaries can be joined to those of the rows that wait.
func (l *Upload) admit(b program.Batch) bool {
	for i, col := range b.Columns {
		if !l.loaders[i].Admit(col.(arrow.Array).Data()) {
			return false
		}
	}
	return true
}

func (l *Upload) send() error {
	if l.rows == 0 {
		return nil
	}
	defer l.empty()
	l.sent += l.bytes
	return l.step.upload(l.waiting, l.rows, l.loaders, func(load program.Batch) error { l.empty(); return l.emit(load) })
}

// upload emits some batches, of so many rows together, as one on the GPU. A load that is not
// one of a series has no loaders.
func (r *Run) upload(parts []program.Batch, rows int, loaders []*device.Loader, emit Emit) error {
	load, err := program.Build(len(parts[0].Columns), rows, func(i int) (data.Column, error) {
		var col data.Host
		col.SetType(parts[0].Columns[i].DataType())
		for _, b := range parts {
			if err := col.Add(b.Columns[i].(arrow.Array).Data(), 0, b.Rows); err != nil {
				return nil, err
			}
		}
		a, err := device.Do(r.ctx, r.source.device, func(w *device.Work) (*device.Array, error) {
			if loaders == nil {
				return w.Upload(&col)
			}
			return loaders[i].Upload(w, &col)
		})
		return (*gpu.Array)(a), err
	})
	return handOn(emit, load, err)
}

// Download brings rows from a GPU.
type Download struct {
	Columns string // for Explain
	step    *StepRun
}

func (d Download) Plan(s *Step) Traits {
	return Traits{Lines: []string{"download " + d.Columns}, Needs: s.Gives, IsTransfer: true}
}

func (Download) Start(s *StepRun) (Stage, error) { return Download{step: s}, nil }
func (Download) Close()                          {}

func (d Download) Push(m Morsel, emit Emit) (err error) {
	const mostRows = 1 << 23 // which bounds the host memory of a resident source
	for start := 0; start < m.Batch.Rows && err == nil; start += mostRows {
		part, failure := d.rows(m.Batch, start, min(start+mostRows, m.Batch.Rows))
		err = handOn(emit, part, failure)
	}
	return err
}

func (d Download) rows(b program.Batch, start, end int) (program.Batch, error) {
	part, err := b.Slice(start, end)
	if err != nil {
		return part, err
	}
	defer part.Release()
	arrays := make([]*device.Array, len(part.Columns))
	for i, col := range part.Columns {
		arrays[i] = (*device.Array)(col.(*gpu.Array))
	}
	columns, err := device.DownloadAll(d.step.ctx, arrays)
	return program.Batch{Columns: data.AllAs[data.Column](columns), Rows: part.Rows}, err
}
