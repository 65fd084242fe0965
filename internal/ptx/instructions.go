package ptx

import "fmt"

// These steps are single instructions: the logic of validity, and the moving of bits.

func (k *Kernel) one(instruction string, ins ...Reg) Reg { return k.Apply(instruction, ins...)[0] }

// Not negates a predicate. Like the other logic, it adds no step if True or False decides the result.
func (k *Kernel) Not(a Reg) Reg {
	if a == True || a == False {
		return Truth(a == False)
	}
	return k.one("not.pred %out_p0, %in_p0;", a)
}

// And returns whether all of some predicates are true.
func (k *Kernel) And(all ...Reg) Reg {
	return k.connect("and.pred %out_p0, %in_p0, %in_p1;", True, False, all)
}

// Or returns whether any is.
func (k *Kernel) Or(all ...Reg) Reg {
	return k.connect("or.pred %out_p0, %in_p0, %in_p1;", False, True, all)
}

func (k *Kernel) connect(instruction string, neutral, deciding Reg, all []Reg) Reg {
	result := neutral
	for _, r := range all {
		switch {
		case result == neutral || r == deciding:
			result = r
		case r != neutral && r != result && result != deciding:
			result = k.one(instruction, result, r)
		}
	}
	return result
}

// Logic applies a truth table to some predicates, of which the first is the lowest bit of a line's number.
func (k *Kernel) Logic(table uint16, inputs ...Reg) Reg {
	if len(inputs) == 0 {
		return Truth(table&1 != 0)
	}
	last := len(inputs) - 1
	mask := uint16(1)<<(1<<last) - 1
	if table&mask == table>>(1<<last)&mask {
		return k.Logic(table, inputs[:last]...)
	}
	return k.Select(inputs[last], k.Logic(table>>(1<<last), inputs[:last]...), k.Logic(table, inputs[:last]...))
}

// Select returns a where a predicate is true, and else b.
func (k *Kernel) Select(condition, a, b Reg) Reg {
	switch {
	case condition == True || a == b:
		return a
	case condition == False:
		return b
	case a.class == wide:
		return k.one("selp.b64 %out_d0, %in_d0, %in_d1, %in_p2;", a, b, condition)
	case a.class == narrow:
		return k.one("selp.b32 %out_r0, %in_r0, %in_r1, %in_p2;", a, b, condition)
	case a == True:
		return k.Or(condition, b)
	case b == False:
		return k.And(condition, a)
	}
	return k.Or(k.And(condition, a), k.And(k.Not(condition), b))
}

// Zero returns the zero of a register's size.
func (k *Kernel) Zero(like Reg) Reg {
	if like.class == predicate {
		return False
	}
	return k.constant(like.class, 0)
}

// IsSet returns whether a register has any bit set.
func (k *Kernel) IsSet(a Reg) Reg {
	if a.class == narrow {
		return k.one("setp.ne.b32 %out_p0, %in_r0, 0;", a)
	}
	return k.one("setp.ne.b64 %out_p0, %in_d0, 0;", a)
}

// Low returns the lower half of 64 bits.
func (k *Kernel) Low(a Reg) Reg { return k.one("cvt.u32.u64 %out_r0, %in_d0;", a) }

// Widen returns any register as 64 bits, filled with zeros.
func (k *Kernel) Widen(a Reg) Reg {
	switch a.class {
	case predicate:
		return k.Select(a, k.Constant(1), k.Constant(0))
	case narrow:
		return k.one("cvt.u64.u32 %out_d0, %in_r0;", a)
	}
	return a
}

// Sign returns 64 copies of the top bit.
func (k *Kernel) Sign(a Reg) Reg { return k.one("shr.s64 %out_d0, %in_d0, 63;", a) }

// Xor takes 64 bits.
func (k *Kernel) Xor(a, b Reg) Reg { return k.one("xor.b64 %out_d0, %in_d0, %in_d1;", a, b) }

// Offset returns a + b * factor, modulo 2^64.
func (k *Kernel) Offset(a, b Reg, factor int) Reg {
	return k.one("mad.lo.s64 %out_d0, %in_d0, %in_d1, %in_d2;", b, k.Constant(uint64(factor)), a)
}

// Extract returns count of 64 bits, from start on.
func (k *Kernel) Extract(a Reg, start, count int) Reg {
	return k.one("bfe.u64 %out_d0, %in_d0, %in_r1, %in_r2;", a, k.Small(start), k.Small(count))
}

// Insert returns a with count bits, from start on, replaced by the lowest of field.
func (k *Kernel) Insert(a, field Reg, start, count int) Reg {
	return k.one("bfi.b64 %out_d0, %in_d0, %in_d1, %in_r2, %in_r3;", field, a, k.Small(start), k.Small(count))
}

// Gather is Load from an address that each row computes. It reads for every row, live or not.
func (k *Kernel) Gather(address Reg, width int) (value []Reg) {
	load := fmt.Sprintf("ld.global.nc.u%d %%out_%c0, [%%in_d0];", 8*min(width, 8), classOf(width))
	for word := range max(width/8, 1) {
		value = append(value, k.one(load, k.Offset(address, k.Constant(uint64(word)), 8)))
	}
	return value
}

// GatherBit is Gather from a bitmap.
func (k *Kernel) GatherBit(address, bit Reg) Reg {
	word := k.Gather(k.Offset(address, k.Extract(bit, 5, 59), 4), 4)[0]
	return k.IsSet(k.one("bfe.u32 %out_r0, %in_r0, %in_r1, 1;", word, k.Low(k.Extract(bit, 0, 5))))
}

// Has returns whether 32 bits have any of some set.
func (k *Kernel) Has(a Reg, bits int) Reg {
	return k.IsSet(k.one("and.b32 %out_r0, %in_r0, %in_r1;", a, k.Small(bits)))
}
