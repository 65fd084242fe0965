package ipcfile

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"github.com/volley/volley/internal/sample"
)

func TestChecksumsAreVerified(t *testing.T) {
	noise := make([]byte, 4096) // which is stored as it is, so that only a checksum can show a change
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	lz4With := func(ofBlocks bool) []byte {
		var frame bytes.Buffer
		w := lz4.NewWriter(&frame)
		err := w.Apply(lz4.BlockChecksumOption(ofBlocks), lz4.ChecksumOption(!ofBlocks))
		if _, writeErr := w.Write(noise); errors.Join(err, writeErr, w.Close()) != nil {
			t.Fatal("LZ4 failed")
		}
		return frame.Bytes()
	}
	encoder := sample.Must(zstd.NewWriter(nil, zstd.WithEncoderCRC(true)))
	for name, c := range map[string]struct {
		frame      []byte
		decompress decompressor
	}{"LZ4 content": {lz4With(false), fromLZ4}, "LZ4 blocks": {lz4With(true), fromLZ4}, "zstd": {encoder.EncodeAll(noise, nil), fromZstd}} {
		changed := bytes.Clone(c.frame)
		changed[bytes.Index(changed, noise[100:116])]++
		for _, trusted := range []int64{100, trustedBytes} {
			if plain, err := c.decompress(c.frame, int64(len(noise)), trusted, memory.DefaultAllocator); err != nil || !bytes.Equal(plain.Bytes(), noise) {
				t.Errorf("%s: the frame does not give its bytes back: %v", name, err)
			}
			if _, err := c.decompress(changed, int64(len(noise)), trusted, memory.DefaultAllocator); err == nil {
				t.Errorf("%s: a changed byte is not seen", name)
			}
		}
	}
}
