package ipcfile

import (
	"encoding/binary"

	flatbuffers "github.com/google/flatbuffers/go"
)

// The slots of the tables in Arrow's Message.fbs, Schema.fbs and File.fbs that we
// read. arrow-go's bindings are internal to it.
const (
	messageVersion, messageKind, messageHeader, messageBodyBytes, messageMetadata = 0, 1, 2, 3, 4

	schemaEndianness, schemaFields, schemaMetadata = 0, 1, 2

	fieldName, fieldKind, fieldType, fieldDictionary, fieldChildren, fieldMetadata = 0, 2, 3, 4, 5, 6

	batchRows, batchNodes, batchBuffers, batchCompression, batchVariadicCounts = 0, 1, 2, 3, 4

	pairKey, pairValue = 0, 1

	dictionaryID, dictionaryBatch, dictionaryIsDelta = 0, 1, 2

	footerSchema, footerDictionaries, footerBatches = 1, 2, 3
)

// The kinds of message, the versions of the format, and the kinds of field that hold a vector or a string.
const (
	kindSchema, kindDictionary, kindBatch = 1, 2, 3
	version4, version5                    = 3, 4
	kindTimestamp, kindUnion              = 10, 14
)

// A table reads a flatbuffer. It panics where that points outside itself.
type table struct{ flatbuffers.Table }

func rootOf(bytes []byte) table {
	return table{flatbuffers.Table{Bytes: bytes[:len(bytes):len(bytes)], Pos: flatbuffers.GetUOffsetT(bytes)}}
}

func slotOffset(slot int) flatbuffers.VOffsetT { return flatbuffers.VOffsetT(4 + 2*slot) }

func (t table) byteAt(slot int) byte   { return t.GetByteSlot(slotOffset(slot), 0) }
func (t table) int16At(slot int) int16 { return t.GetInt16Slot(slotOffset(slot), 0) }
func (t table) int64At(slot int) int64 { return t.GetInt64Slot(slotOffset(slot), 0) }
func (t table) has(slot int) bool      { return t.Offset(slotOffset(slot)) != 0 }

func (t table) tableAt(slot int) table {
	if !t.has(slot) {
		panic("a part of its metadata is missing")
	}
	return table{flatbuffers.Table{Bytes: t.Bytes, Pos: t.Indirect(t.Pos + flatbuffers.UOffsetT(t.Offset(slotOffset(slot))))}}
}

// vectorAt returns where a vector starts, and its elements, which have a size.
func (t table) vectorAt(slot, size int) (start flatbuffers.UOffsetT, elements []byte) {
	if !t.has(slot) {
		return 0, nil
	}
	start = t.tableAt(slot).Pos
	return start + 4, t.Bytes[start:][4:][:uint64(t.GetUint32(start))*uint64(size)]
}

func (t table) bytesAt(slot, size int) []byte {
	_, elements := t.vectorAt(slot, size)
	return elements
}

// tablesAt visits a vector of tables.
func (t table) tablesAt(slot int, visit func(table)) {
	start, offsets := t.vectorAt(slot, 4)
	for at := 0; at < len(offsets); at += 4 {
		visit(table{flatbuffers.Table{Bytes: t.Bytes, Pos: t.Indirect(start + flatbuffers.UOffsetT(at))}})
	}
}

// wordAt returns one of the 64-bit words of a vector of structs.
func wordAt(elements []byte, index int) int64 {
	return int64(binary.LittleEndian.Uint64(elements[8*index:]))
}
