package source_test

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"github.com/volley/volley/internal/sample"
	"github.com/volley/volley/internal/sink"
	"github.com/volley/volley/pipeline"
	"github.com/volley/volley/source"
)

func countWhere(where string) query {
	return func(p *pipeline.Pipeline) *pipeline.Pipeline {
		return aggregate("n: count()")(p.Filter(pipeline.Parse(where)))
	}
}

func TestStatisticsThatProveNothingSkipNothing(t *testing.T) {
	wheres := map[string]string{
		"testdata/statistics/only-a-minimum": `s == "mango"`, "testdata/statistics/no-null-count": "isnull(x)",
		"testdata/statistics/deprecated-bounds": "d < 2", "testdata/statistics/min-above-max": "u == 3",
	}
	for name, where := range wheres {
		gives(t, "n\n1\n")(ask(checked(t), countWhere(where))(source.Open(name + ".parquet")))
	}
	t.Run("public", func(t *testing.T) {
		path := sample.PublicFile(t, "../faults/public/fixed_length_decimal.parquet")
		gives(t, "n\n1\n")(ask(checked(t), countWhere("value < 2"))(source.Open(path)))
	})
}

func TestEmptyTextIsFoundOutsideTheBoundsThatArrowGoWrites(t *testing.T) {
	none := memory.NewBufferBytes(nil)
	empty := array.NewStringData(array.NewData(arrow.BinaryTypes.String, 1, []*memory.Buffer{nil, memory.NewBufferBytes(make([]byte, 8)), none}, nil, 0, 0))
	var theirs bytes.Buffer
	w := must(pqarrow.NewFileWriter(oneColumn(empty).Schema(), &theirs, nil, pqarrow.DefaultWriterProps()))
	must(0, errors.Join(w.WriteBuffered(oneColumn(empty)), w.WriteBuffered(oneColumn(words("m"))), w.Close()))
	ours := must(write(t.Context(), sink.Options{Format: sink.Parquet}, empty, words("m")))
	for _, contents := range [][]byte{theirs.Bytes(), ours} {
		for _, where := range []string{`x == ""`, `x != "m"`, `"a" > x`, `in(x, "")`, `!in(x, "m")`} {
			gives(t, "n\n1\n")(ask(t.Context(), countWhere(where))(source.Open(fileOf(t, contents))))
		}
	}
	for where, contents := range map[string][]byte{`x == "a"`: theirs.Bytes(), `x < "a"`: must(write(t.Context(), sink.Options{Format: sink.Parquet}, words("m")))} {
		files := must(source.Open(fileOf(t, contents)))
		p := pipeline.From(files).Filter(pipeline.Parse(where))
		must(p.Collect(t.Context())).Release()
		if read := must(p.Explain(t.Context())).Steps[0].Rows; read > 0 {
			t.Errorf("%s reads %d rows", where, read)
		}
		files.Release()
	}
}

// A boundedColumn has some values, as JSON and in order, and literals to compare them with.
type boundedColumn struct {
	field            arrow.Field
	values, literals []string
}

var boundedColumns = func() []boundedColumn {
	numbers := `-129 -1 0 1 2 2.5 3 127 128 0.1 4000000000 1e30 -0.0`
	column := func(name string, dtype arrow.DataType, values, literals string) boundedColumn {
		return boundedColumn{field(name, dtype), strings.Fields(values), strings.Fields(literals)}
	}
	floats, quoted := `"-Inf" -1 -0.0 0 "NaN" 0.1 1 2.5 "NaN" "Inf"`, `"" "a" "apple" "apples" "apply" "b" "zz" "é" "éa"`
	decimals := `"-300.00" "-1.29" "-1.00" "0.00" "0.10" "1.00" "1.28" "2.00" "2.50" "3.00"`
	instants := `timestamp("1970-01-01T00:00:01Z") timestamp("1970-01-01T09:00:01.5+09:00") date("1970-01-01") date("1970-01-03")`
	return []boundedColumn{
		column("i8", arrow.PrimitiveTypes.Int8, "-128 -1 0 1 2 3 127", numbers),
		column("i64", arrow.PrimitiveTypes.Int64, "-4000000000 -1 0 1 2 3 4000000000", numbers),
		column("u8", arrow.PrimitiveTypes.Uint8, "0 1 2 127 128 255", numbers),
		column("u32", arrow.PrimitiveTypes.Uint32, "0 1 3 128 4000000000", numbers),
		column("u64", arrow.PrimitiveTypes.Uint64, "0 1 3 9223372036854775808", numbers),
		column("f32", arrow.PrimitiveTypes.Float32, floats, numbers),
		column("f64", arrow.PrimitiveTypes.Float64, floats, numbers),
		column("d", &arrow.Decimal128Type{Precision: 5, Scale: 2}, decimals, numbers),
		column("wide", &arrow.Decimal256Type{Precision: 50, Scale: 2}, decimals, numbers),
		column("s", arrow.BinaryTypes.String, quoted, quoted+` "ap" "aq"`),
		column("b", arrow.FixedWidthTypes.Boolean, "false true", "false true"),
		column("day", arrow.FixedWidthTypes.Date32, "-1 0 1 2 3", instants),
		column("sec", &arrow.TimestampType{Unit: arrow.Second, TimeZone: "Asia/Tokyo"}, "-1 0 1 2 172800", instants),
		column("us", &arrow.TimestampType{Unit: arrow.Microsecond}, "-1 0 1000000 1500000 1500001", instants),
	}
}()

const boundedGroups, boundedGroupRows = 12, 3

// boundedFile has row groups that each draw from a few neighbouring values, and an id for each row.
func boundedFile(random *rand.Rand) []byte {
	fields, rows := []arrow.Field{field("id", arrow.PrimitiveTypes.Int32)}, make([]string, boundedGroups*boundedGroupRows)
	for _, c := range boundedColumns {
		fields = append(fields, c.field)
		for group := range slices.Chunk(rows, boundedGroupRows) {
			near, nulls := c.values[random.IntN(len(c.values)):], []float64{0, 0, 0, 0.4, 1}[random.IntN(5)]
			near = near[:1+random.IntN(min(len(near), 4))]
			for i := range group {
				if random.Float64() >= nulls {
					group[i] += fmt.Sprintf(`, %q: %s`, c.field.Name, near[random.IntN(len(near))])
				}
			}
		}
	}
	for i := range rows {
		rows[i] = fmt.Sprintf(`{"id": %d%s}`, i, rows[i])
	}
	batch := batchOf("["+strings.Join(rows, ",")+"]", fields...)
	var out bytes.Buffer
	table := array.NewTableFromRecords(batch.Schema(), []arrow.RecordBatch{batch})
	must(0, pqarrow.WriteTable(table, &out, boundedGroupRows, parquet.NewWriterProperties(), pqarrow.NewArrowWriterProperties(pqarrow.WithStoreSchema())))
	return out.Bytes()
}

// chunkStatistics points to the fields of one chunk's statistics, whose own type is internal to arrow-go.
type chunkStatistics struct {
	column                         string
	least, most, oldLeast, oldMost *[]byte
	nulls                          **int64
}

// withStatistics rewrites a file's footer.
func withStatistics(file []byte, edit func(*metadata.FileMetaData, chunkStatistics)) []byte {
	return withFooter(file, nil, func(footer *metadata.FileMetaData, _ int64) {
		for _, group := range footer.RowGroups {
			for _, chunk := range group.Columns {
				s := chunk.MetaData.Statistics
				edit(footer, chunkStatistics{chunk.MetaData.PathInSchema[0], &s.MinValue, &s.MaxValue, &s.Min, &s.Max, &s.NullCount})
			}
		}
	})
}

func randomFilter(random *rand.Rand, depth int) string {
	c := boundedColumns[random.IntN(len(boundedColumns))]
	name, op := c.field.Name, []string{"<", "<=", "==", "!=", ">=", ">"}[random.IntN(6)]
	literal := func() string { return c.literals[random.IntN(len(c.literals))] }
	if id := c.field.Type.ID(); (arrow.IsInteger(id) || arrow.IsFloating(id)) && random.IntN(20) == 0 {
		return fmt.Sprintf(`%s %s float64("NaN")`, name, op)
	}
	switch form := random.IntN(8 + 5*min(depth, 1)); form {
	case 0, 1, 2:
		return fmt.Sprintf("%s %s %s", name, op, literal())
	case 3:
		return fmt.Sprintf("%s %s %s", literal(), op, name)
	case 4:
		return fmt.Sprintf("in(%s, %s, %s)", name, literal(), []string{literal(), "nil"}[random.IntN(2)])
	case 5:
		return "isnull(" + name + ")"
	case 6:
		return "b"
	case 7:
		return fmt.Sprintf("i64*2 + u32 %s %d", op, random.IntN(5))
	case 8, 9:
		return fmt.Sprintf("(%s %s %s)", randomFilter(random, depth-1), []string{"&&", "||"}[form-8], randomFilter(random, depth-1))
	}
	return "!(" + randomFilter(random, depth-1) + ")"
}

func TestSkippingNeverChangesTheRows(t *testing.T) {
	random := rand.New(rand.NewPCG(15, 1))
	forget := func(fields ...*[]byte) {
		for _, bound := range fields {
			*bound = nil
		}
	}
	// misorder leaves bounds that would lose rows if they were trusted.
	misorder := func(s chunkStatistics) { *s.most = *s.least; forget(s.oldLeast, s.oldMost) }
	for _, form := range []struct {
		name  string
		skips bool
		edit  func(*metadata.FileMetaData, chunkStatistics)
	}{
		{"whole", true, func(*metadata.FileMetaData, chunkStatistics) {}},
		{"truncated", true, func(_ *metadata.FileMetaData, s chunkStatistics) {
			if len(*s.least) > 1 { // which for a number is the wrong length
				*s.least = (*s.least)[:1]
			}
			if len(*s.most) > 1 {
				*s.most = []byte{(*s.most)[0] + 1}
			}
		}},
		{"partly absent", true, func(_ *metadata.FileMetaData, s chunkStatistics) {
			for _, bound := range []*[]byte{s.least, s.most, s.oldLeast, s.oldMost} {
				if random.IntN(3) == 0 {
					forget(bound)
				}
			}
			if random.IntN(2) == 0 {
				*s.nulls = nil
			}
		}},
		{"absent", false, func(_ *metadata.FileMetaData, s chunkStatistics) {
			forget(s.least, s.most, s.oldLeast, s.oldMost)
			*s.nulls = nil
		}},
		{"swapped", true, func(_ *metadata.FileMetaData, s chunkStatistics) { *s.least, *s.most = *s.most, *s.least }},
		{"in no stated order", true, func(footer *metadata.FileMetaData, s chunkStatistics) { footer.ColumnOrders = nil; misorder(s) }},
		{"in an order that is not the type's", true, func(footer *metadata.FileMetaData, s chunkStatistics) {
			for _, order := range footer.ColumnOrders {
				order.TYPE_ORDER = nil
				setEmpty(&order.INT96_TIMESTAMP_ORDER)
			}
			misorder(s)
		}},
	} {
		t.Run(form.name, func(t *testing.T) {
			ctx, skipped := t.Context(), int64(0)
			for range 2 {
				files := must(source.Open(fileOf(t, withStatistics(boundedFile(random), form.edit))))
				whole := must(pipeline.From(files).Collect(ctx))
				for range 100 {
					where := randomFilter(random, 2)
					ids := func(p *pipeline.Pipeline) *pipeline.Pipeline {
						return p.Filter(pipeline.Parse(where)).Select(pipeline.Col("id"))
					}
					skipping := ids(pipeline.From(files))
					got, want := must(skipping.Collect(ctx)), must(ids(pipeline.From(whole)).Collect(ctx))
					if !array.TableEqual(got, want) {
						t.Errorf("%s keeps %d rows, and %d without skipping", where, got.NumRows(), want.NumRows())
					}
					skipped += whole.NumRows() - must(skipping.Explain(ctx)).Steps[0].Rows
					got.Release()
					want.Release()
				}
				whole.Release()
				files.Release()
			}
			if form.skips != (skipped > 0) {
				t.Errorf("%d rows were skipped", skipped)
			}
		})
	}
}

func setEmpty[T any](field **T) { *field = new(T) }
