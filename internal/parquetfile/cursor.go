package parquetfile

import (
	"github.com/apache/arrow-go/v18/parquet"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/view"
)

// A cursor is the page that is being decoded.
type cursor struct {
	page       *page
	encoding   parquet.Encoding
	decoder    *decoder
	givesCodes bool
	prefix     int64 // see longestPrefix
}

// A pageMemory holds a data page and the dictionary that it refers to.
type pageMemory struct{ data, dictionary scratch }

// favour gives the larger memory to the dictionary, or to the data. Neither may be in use.
func (m *pageMemory) favour(dictionary bool) {
	if (m.data.size() > m.dictionary.size()) == dictionary {
		m.data, m.dictionary = m.dictionary, m.data
	}
}

func (m *pageMemory) release() {
	m.data.release()
	m.dictionary.release()
}

func (c *chunkReader) openPage(number int) error {
	p, memory := &c.pages[number], &c.own
	if c.takesTurns {
		memory = &c.group.shared
	}
	if isCoded := isDictionaryEncoding(p.encoding); !isCoded || c.decoder == nil {
		if memory.favour(isCoded); !isCoded && !c.takesTurns {
			memory.dictionary.release()
		}
	}
	body, err := c.group.readPage(p, c.codec, &memory.data)
	if err != nil {
		return err
	}
	values, err := p.prepareLevels(body, c.leaf.column)
	if err != nil {
		return err
	}
	encoding := p.encoding
	if len(values) == 0 && !isDictionaryEncoding(encoding) { // it has only nulls, and lacks the header that its encoding starts with
		encoding = parquet.Encodings.Plain
	}
	if c.decoder == nil || encoding != c.encoding {
		if err := c.startDecoder(number, encoding, &memory.dictionary); err != nil {
			return err
		}
	}
	var prefix int32
	if encoding == parquet.Encodings.DeltaByteArray {
		prefix, err = longestPrefix(values, p.count)
	}
	c.page, c.encoding, c.prefix = p, encoding, int64(prefix)
	c.decoder.give(p, encoding, body)
	return err
}

func (c *chunkReader) startDecoder(number int, encoding parquet.Encoding, memory *scratch) error {
	c.decoder, c.givesCodes = newDecoder(c.leaf.column, encoding), false
	switch {
	case !isDictionaryEncoding(encoding) || c.dictionary == nil: // without which any value is an error
		return nil
	case c.encoder != nil && number < c.codedPages():
		c.decoder, c.givesCodes = newDecoder(columnOf(parquet.Types.Int32, -1, c.leaf.column), encoding), true
		c.decoder.give(c.dictionary, parquet.Encodings.Plain, view.Bytes(data.Sequence[int32](0, c.dictionary.count)))
		return nil
	}
	body, err := c.group.readPage(c.dictionary, c.codec, memory)
	c.decoder.give(c.dictionary, c.dictionary.encoding, body)
	return err
}

// codedPages returns how many pages refer to the dictionary before the first that does not.
func (c *chunkReader) codedPages() (count int) {
	for count < len(c.pages) && isDictionaryEncoding(c.pages[count].encoding) {
		count++
	}
	return count
}

// pageBytes returns about the most memory that the chunk's pages take at one time, with their decoder.
func (c *chunkReader) pageBytes() (most int64) {
	const decoderBytes, sliceBytes = 24 << 10, 24
	for _, p := range c.pages {
		size := int64(p.plain)
		if c.dictionary != nil && isDictionaryEncoding(p.encoding) {
			decoded := int64(c.plain.width) // in arrow-go's own copy of each entry
			if isBytes(c.leaf.column) {
				decoded = sliceBytes
			}
			size += int64(c.dictionary.plain) + decoded*int64(c.dictionary.count)
		}
		most = max(most, size)
	}
	return most + decoderBytes
}

// compressedBytes returns the size of the largest page before it is decompressed.
func (c *chunkReader) compressedBytes() (most int64) {
	if c.dictionary != nil {
		most = int64(c.dictionary.stored)
	}
	for _, p := range c.pages {
		most = max(most, int64(p.stored))
	}
	return most
}

// guessRowBytes goes by the pages' headers.
func (c *chunkReader) guessRowBytes(rows int64) int64 {
	size := float64(c.total) * float64(c.levelBytes)
	for _, p := range c.pages {
		switch {
		case c.plain.width > 0:
		case !isDictionaryEncoding(p.encoding):
			size += float64(p.plain)
		case c.dictionary != nil && c.leaf.dictionary == nil:
			size += float64(p.count) * float64(c.dictionary.plain) / float64(max(c.dictionary.count, 1))
		}
	}
	return int64(min(size/float64(rows), 1<<40)) + 1
}
