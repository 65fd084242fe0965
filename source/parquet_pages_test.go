package source_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"hash/crc32"
	"slices"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/schema"
	"github.com/apache/thrift/lib/go/thrift"

	"github.com/volley/volley/source"
)

// The kinds of page, as parquet.thrift numbers them.
const dataPage, indexPage, dictionaryPage, dataPageV2 = 0, 1, 2, 3

// pageOf returns a page with its checksum. The numbers are the fields of the header for its kind.
func pageOf(kind int32, plainBytes int, body []byte, numbers ...parquet.Encoding) []byte {
	ctx, out := context.Background(), thrift.NewTMemoryBuffer()
	p := thrift.NewTCompactProtocolConf(out, nil)
	write := func(id int, value int32) {
		must(0, p.WriteFieldBegin(ctx, "", thrift.I32, int16(id)))
		must(0, p.WriteI32(ctx, value))
	}
	for i, value := range []int32{kind, int32(plainBytes), int32(len(body)), int32(crc32.ChecksumIEEE(body))} {
		write(1+i, value)
	}
	must(0, p.WriteFieldBegin(ctx, "", thrift.STRUCT, int16(5+kind)))
	must(0, p.WriteStructBegin(ctx, ""))
	for i, value := range numbers {
		write(1+i, int32(value))
	}
	return slices.Concat(out.Bytes(), []byte{0, 0}, body)
}

// withPages puts other pages in place of a file's first chunk.
func withPages(contents []byte, codec compress.Compression, pages ...[]byte) []byte {
	return withFooter(contents, slices.Concat(pages...), func(footer *metadata.FileMetaData, at int64) {
		chunk := footer.RowGroups[0].Columns[0].MetaData
		chunk.DataPageOffset, chunk.DictionaryPageOffset, chunk.Statistics = at, nil, nil
		must(0, chunk.Codec.UnmarshalText([]byte(codec.String())))
	})
}

func littleEndian(values ...int32) []byte {
	return must(binary.Append(nil, binary.LittleEndian, values))
}

func TestEveryParquetPageIsHeldToItsChecksum(t *testing.T) {
	ctx, as := checked(t), parquet.Encodings
	three := parquetOfLeaves(int32Node("x", required), shredded{values: []int32{0, 0, 0}})
	dictionary, plain := pageOf(dictionaryPage, 4, littleEndian(7), 1, as.Plain), pageOf(dataPage, 4, littleEndian(8), 1, as.Plain, as.RLE, as.RLE)
	for want, pages := range map[string][][]byte{
		"int32 [7 8 9]": {
			dictionary, pageOf(dataPage, 3, []byte{1, 2, 0}, 1, as.RLEDict, as.RLE, as.RLE), pageOf(indexPage, 1, []byte{1}), plain,
			pageOf(dataPageV2, 4, littleEndian(9), 1, 0, 1, as.Plain, 0, 0),
		},
		"int32 [8 8 8]": {dictionary, plain, plain, plain},
	} {
		gives(t, want)(lastColumn(ctx, fileOf(t, withPages(three, compress.Codecs.Uncompressed, pages...))))
		for i := range pages {
			damaged := slices.Clone(pages)
			damaged[i] = bytes.Clone(pages[i])
			damaged[i][len(pages[i])-1]++
			path := fileOf(t, withPages(three, compress.Codecs.Uncompressed, damaged...))
			fails(t, path, `column "x"`, "checksum")(lastColumn(ctx, path))
		}
	}
	fails(t, "wrong-page-checksum", `column "x"`)(ask(ctx, all)(source.Open("testdata/parquet/wrong-page-checksum.parquet")))
}

func TestOldEncodingsOfParquetPages(t *testing.T) {
	ctx, as := checked(t), parquet.Encodings
	nested := groupNode("x", optional, schema.ConvertedTypes.None, int32Node("a", optional))
	five := parquetOfLeaves(nested, shredded{[]int32{}, make([]int16, 5), nil})
	packed := append([]byte{0b10_01_00_01, 0b10_000000}, littleEndian(7, 8)...)
	gives(t, "x\n"+`"{""a"":7}"`+"\n"+`"{""a"":null}"`+"\n"+`"{""a"":null}"`+"\n"+`"{""a"":8}"`+"\n")(ask(ctx, keeping("!isnull(x)"))(
		source.Open(fileOf(t, withPages(five, compress.Codecs.Uncompressed, pageOf(dataPage, len(packed), packed, 5, as.Plain, as.BitPacked, as.BitPacked))))))

	three := parquetOfLeaves(int32Node("x", required), shredded{values: []int32{0, 0, 0}})
	block := func(value int32) []byte { return append([]byte{0, 0, 0, 5, 4 << 4}, littleEndian(value)...) }
	frames := slices.Concat([]byte{0, 0, 0, 8}, block(1), block(2), []byte{0, 0, 0, 4}, block(3))
	gives(t, "int32 [1 2 3]")(lastColumn(ctx, fileOf(t, withPages(three, compress.Codecs.Lz4, pageOf(dataPage, 12, frames, 3, as.Plain, as.RLE, as.RLE)))))
	fails(t, `column "x"`, "LZO")(lastColumn(ctx, fileOf(t, withPages(three, compress.Codecs.Lzo, pageOf(dataPage, 12, frames, 3, as.Plain, as.RLE, as.RLE)))))
}

func TestParquetPagesMustAgreeWithTheirCounts(t *testing.T) {
	ctx, as := checked(t), parquet.Encodings
	two := parquetOfLeaves(int32Node("x", optional), shredded{[]int32{7}, []int16{1, 0}, nil})
	beyond := slices.Concat(littleEndian(2), []byte{3, 0b01}, []byte{1, 2, 1}) // a value, and a null; its code is 1
	fails(t, `column "x"`)(lastColumn(ctx, fileOf(t, withPages(two, compress.Codecs.Uncompressed,
		pageOf(dictionaryPage, 4, littleEndian(7), 1, as.Plain), pageOf(dataPage, len(beyond), beyond, 2, as.RLEDict, as.RLE, as.RLE)))))

	twoLists := parquetOfLeaves(int32Node("x", repeated), shredded{[]int32{1, 2, 3}, []int16{1, 1, 1}, []int16{0, 1, 0}})
	for _, rows := range []int64{1, 3} {
		claim := func(footer *metadata.FileMetaData, _ int64) { footer.RowGroups[0].NumRows = rows }
		fails(t, "row group")(ask(ctx, aggregate("count()"))(source.Open(fileOf(t, withFooter(two, nil, claim)))))
		fails(t, "row group")(lastColumn(ctx, fileOf(t, withFooter(twoLists, nil, claim))))
	}
}

func TestCategoriesKeepTheirOrderOnPlainParquetPages(t *testing.T) {
	ctx, as := checked(t), parquet.Encodings
	plainStrings := func(values ...string) (plain []byte) {
		for _, value := range values {
			plain = slices.Concat(plain, littleEndian(int32(len(value))), []byte(value))
		}
		return plain
	}
	x := arrow.Field{Name: "x", Type: arrow.BinaryTypes.String}
	ordered := &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: x.Type, Ordered: true}
	batch := batchOf(`[{"x": "high"}, {"x": "low"}, {"x": "medium"}]`, x)
	twoGroups := withFooter(parquetWithSchema(schemaOfX(ordered), []arrow.RecordBatch{batch, batch}, parquet.WithDictionaryDefault(false)), nil, func(footer *metadata.FileMetaData, _ int64) {
		must(0, footer.RowGroups[0].Columns[0].MetaData.Encodings[0].UnmarshalText([]byte(as.RLEDict.String())))
	})
	categories, rest := plainStrings("low", "medium", "high"), plainStrings("medium", "low")
	const inOrder = ` { dictionary: ["low" "medium" "high"] indices: `
	gives(t, ordered.String()+inOrder+"[2 1 0] }"+inOrder+"[2 0 1] }")(lastColumn(ctx, fileOf(t, withPages(twoGroups, compress.Codecs.Uncompressed,
		pageOf(dictionaryPage, len(categories), categories, 3, as.Plain), pageOf(dataPage, 3, []byte{2, 2, 2}, 1, as.RLEDict, as.RLE, as.RLE),
		pageOf(dataPage, len(rest), rest, 2, as.Plain, as.RLE, as.RLE)))))
}
