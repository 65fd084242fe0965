package data

// Bitmap is a run of bits in Arrow's order, of which the first is bit Offset of
// Bytes. As a validity bitmap, the zero value means that there are no nulls.
type Bitmap struct {
	Bytes  []byte
	Offset int
}

// Absent reports the bitmap that stands for no nulls.
func (b Bitmap) Absent() bool { return len(b.Bytes) == 0 }

// Skip returns the bitmap from a later row on.
func (b Bitmap) Skip(rows int) Bitmap { return Bitmap{b.Bytes, b.Offset + rows} }

// Covers reports whether there is a bit for each of the rows.
func (b Bitmap) Covers(rows int) bool {
	return b.Offset >= 0 && (rows == 0 || (uint64(b.Offset)+uint64(rows)+7)/8 <= uint64(len(b.Bytes)))
}

// IsValid reads a row of a validity bitmap.
func (b Bitmap) IsValid(row int) bool {
	return b.Absent() || b.Bytes[(b.Offset+row)>>3]>>((b.Offset+row)&7)&1 != 0
}
