package ipcfile

import (
	"encoding/binary"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
)

// swapBytes makes one of a big-endian array's buffers little-endian.
func swapBytes(storage arrow.DataType, index int, buffer []byte) {
	var parts []int // the sizes of the numbers in each value
	switch layout := storage.Layout().Buffers; storage.ID() {
	case arrow.FIXED_SIZE_BINARY:
	case arrow.INTERVAL_DAY_TIME:
		parts = []int{4}
	case arrow.INTERVAL_MONTH_DAY_NANO:
		parts = []int{4, 4, 8}
	case arrow.DENSE_UNION:
		if index == 2 {
			parts = []int{4}
		}
	case arrow.STRING_VIEW, arrow.BINARY_VIEW:
		if index == 1 {
			swapViews(buffer)
		}
	default:
		if index < len(layout) && layout[index].Kind == arrow.KindFixedWidth {
			parts = []int{layout[index].ByteWidth}
		}
	}
	for index > 0 && len(parts) > 0 {
		for _, size := range parts {
			if len(buffer) < size {
				return
			}
			slices.Reverse(buffer[:size])
			buffer = buffer[size:]
		}
	}
}

func swapViews(views []byte) {
	for ; len(views) >= arrow.ViewHeaderSizeBytes; views = views[arrow.ViewHeaderSizeBytes:] {
		if slices.Reverse(views[:4]); !arrow.IsViewInline(int(binary.LittleEndian.Uint32(views))) {
			slices.Reverse(views[8:12])
			slices.Reverse(views[12:16])
		}
	}
}
