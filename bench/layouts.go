package bench

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
)

// MaxLayoutRows keeps the nested types' contents within 32-bit offsets.
const MaxLayoutRows = 1 << 24

var (
	text, textView       = arrow.BinaryTypes.String, arrow.BinaryTypes.StringView
	encodedText          = &arrow.DictionaryType{IndexType: i32, ValueType: text}
	money                = &arrow.Decimal128Type{Precision: 15, Scale: 2}
	members, memberCodes = []arrow.Field{{Name: "n", Type: i64, Nullable: true}, {Name: "s", Type: text, Nullable: true}}, []arrow.UnionTypeCode{0, 1}

	layoutTypes = []arrow.DataType{
		text, arrow.BinaryTypes.LargeString, textView, &arrow.FixedSizeBinaryType{ByteWidth: 12}, money, encodedText,
		arrow.ListOf(i64), arrow.ListViewOf(i64), arrow.FixedSizeListOf(4, i64), arrow.StructOf(members...), arrow.MapOf(text, i64),
		arrow.SparseUnionOf(members, memberCodes), arrow.DenseUnionOf(members, memberCodes), arrow.RunEndEncodedOf(i32, i64),
	}
)

// GeneratedLayouts returns filter and take on strings, decimals and nested types,
// and casts between text and numbers. The data is the same every time.
func GeneratedLayouts(rows int) []Case {
	g := generator{rows: rows}
	for _, t := range layoutTypes {
		for _, g.nulls = range []int{0, 10} {
			for _, kept := range []float64{10, 50, 90} {
				g.filter(t, kept)
			}
			g.take(t)
		}
	}
	for _, t := range []arrow.DataType{text, textView} {
		for _, number := range []arrow.DataType{i32, i64, f32, f64} {
			for _, g.nulls = range []int{0, 10} {
				g.textCasts(t, number)
			}
		}
	}
	return g.cases
}

func (g *generator) textCasts(t, number arrow.DataType) {
	for _, pair := range [][2]arrow.DataType{{t, number}, {number, t}} {
		g.add(Cast, pair[0], " to "+nameOf(pair[1]), func(d draw, in *Input) {
			in.Values, in.To = d.built(pair[0], func(b array.Builder) { mustAppend(b, d.spelled(number)) }), pair[1]
		})
	}
}
