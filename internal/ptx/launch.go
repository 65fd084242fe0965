package ptx

import (
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"strconv"
)

// Threads is the size of every block, as in the kernels' sources.
const Threads = 256

// mostParameters is how many words a launch has room for, in 4 KiB.
const mostParameters = 512

// A Launch is a kernel, shaped for its columns, and its arguments.
type Launch struct {
	*Kernel
	// Key is the same for launches that have the same Text.
	Key [sha256.Size]byte
	// Parameters are given to the launch. If there are Spilled arguments, the address of a copy of them follows.
	Parameters, Spilled []uint64
	// Blocks is how many would each take one turn.
	Blocks int

	// In a turn a thread takes packs of neighbouring rows, and a block takes a tile.
	// The rows around the tiles go singly.
	packRows, packs int
	isAligned       []bool // each column's packs are
}

// Launch ends the description.
func (k *Kernel) Launch(rows int) *Launch {
	l := &Launch{Kernel: k}
	l.chooseShape()
	head := l.align()
	tileRows := Threads * l.threadRows()
	tiles := max(rows-head, 0) / tileRows
	if l.threadRows() == 1 {
		tiles = 0
	}
	l.Parameters = append([]uint64{uint64(rows), uint64(min(head, rows)), uint64(tiles)}, k.arguments...)
	if len(l.Parameters) > mostParameters {
		l.Parameters, l.Spilled = slices.Clip(l.Parameters[:mostParameters-1]), l.Parameters[mostParameters-1:]
	}
	l.Blocks, l.Key = max(tiles, (rows-tiles*tileRows+Threads-1)/Threads), sha256.Sum256(l.describe())
	return l
}

// fixedParameters precede the arguments: the rows, those before the first tile, and the tiles.
const fixedParameters = 3

// Name returns the name of the entry.
func (k *Kernel) Name() string { return k.name }

func (l *Launch) threadRows() int { return l.packRows * l.packs }

func (l *Launch) unrolled() []step {
	if l.rolledFrom >= 0 {
		return l.eachRow[:l.rolledFrom]
	}
	return l.eachRow
}

// chooseShape makes the narrowest column's packs 16 bytes, unless the widest's would then be spread
// too thinly over a warp. A thread takes fewer rows as they need more registers or instructions.
func (l *Launch) chooseShape() {
	const mostInstructions = 1600
	narrowest, widest, rowBytes, cost, mostBytes := 16, 1, 0, 0, 256
	for _, c := range l.columns {
		narrowest, widest = min(narrowest, c.width), max(widest, c.width)
		if !c.isStored {
			rowBytes += max(c.width, 4)
		}
	}
	if len(l.columns) == 0 {
		narrowest = 1
	}
	for _, s := range l.unrolled() {
		if cost += 4; s.template != nil {
			cost += s.template.cost - 4
		}
	}
	l.packRows = min(16/narrowest, max(32/widest, 4))
	rows := max(l.packRows, 8)
	if l.rolledFrom >= 0 {
		rows, mostBytes = min(l.packRows, 4), 192
	}
	for rows > 1 && (l.isRare || rows*rowBytes > mostBytes || rows*cost > mostInstructions) {
		rows /= 2
	}
	l.packRows = min(l.packRows, rows)
	l.packs = rows / l.packRows
}

// align returns how many rows precede the first tile, so that the columns of a slice have aligned packs
// from there. Results start at row zero, so a kernel that stores loads such columns value by value.
func (l *Launch) align() (head int) {
	isAligned := func(c column, head int) bool {
		return (c.address+uint64(head*c.width))%uint64(min(l.packRows*c.width, 16)) == 0
	}
	mostBytes := 0
	for candidate := 0; candidate == 0 || candidate < l.packRows && !l.stores; candidate++ {
		bytes := 0
		for _, c := range l.columns {
			if isAligned(c, candidate) {
				bytes += c.width
			}
		}
		if bytes > mostBytes {
			head, mostBytes = candidate, bytes
		}
	}
	for _, c := range l.columns {
		l.isAligned = append(l.isAligned, isAligned(c, head))
	}
	return head
}

// describe returns all that the text depends on, far sooner than the text could be written.
func (l *Launch) describe() []byte {
	all := append(make([]byte, 0, 32*len(l.regs)), l.name...)
	add := func(numbers ...int) {
		for _, n := range numbers {
			all = binary.AppendVarint(all, int64(n))
		}
	}
	add(0, l.packRows, l.packs, l.rolledFrom, l.sharedWords, len(l.columns), len(l.before), len(l.eachRow))
	for i, c := range l.columns {
		all = strconv.AppendBool(binary.AppendUvarint(all, uint64(c.width)), l.isAligned[i])
	}
	for _, section := range [][]step{l.before, l.eachRow, l.after} {
		for _, s := range section {
			add(int(s.kind), len(s.ins), len(s.outs))
			if all = binary.AppendUvarint(all, s.number); s.template != nil {
				all = append(append(all, s.template.name...), 0)
			}
			for _, regs := range [...][]Reg{s.ins, s.outs} {
				for _, r := range regs {
					add(int(r.id), int(r.class))
				}
			}
		}
	}
	return all
}
