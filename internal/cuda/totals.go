package cuda

import (
	"github.com/volley/volley/internal/device"
	"github.com/volley/volley/internal/ptx"
)

// totals is the state of an aggregate with no keys. A thread keeps its own in registers, and each block has a record.
type totals struct {
	*layout
	records kept
	used    int // of them
}

const mostRecords = 2048

// shareForJoins gives joinBlock a place for the longest state of each warp.
func (g *generator) shareForJoins() { g.Share(5 * device.Threads / 32) }

// add returns where the kernel records a row that fails.
func (t *totals) add(p *pass) errorSlot {
	if t.records.array == nil {
		t.records.replace(p.Context, p.Work.Filled(8*t.stride*mostRecords, 0))
	}
	f := p.fuse("totals")
	f.applyFilters()
	additions := f.additions(t.layout)
	ofThread := make([][]ptx.Reg, len(additions))
	for i, a := range additions {
		ofTurn := f.Fold(a.join, f.choose(f.And(f.Live(), a.counts), a.short, nil)...)
		ofThread[i] = f.Accumulate("join_"+a.tally, f.lengthen(a, ofTurn)...)
	}
	failures, records := f.check(), f.address(t.records.at())
	f.After()
	f.shareForJoins()
	for i, a := range additions {
		f.Apply("add_block_"+a.tally, append([]ptx.Reg{f.wordAt(records, a.offset), f.Small(t.stride)}, ofThread[i]...)...)
	}
	t.used = max(t.used, p.Work.Run(f.Kernel, f.rows, mostRecords))
	return failures
}

func (g *generator) wordAt(address ptx.Reg, word int) ptx.Reg {
	return g.Offset(address, g.Constant(uint64(word)), 8)
}
