package source

import (
	"bufio"
	"context"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/csvfile"
	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/scan"
	"github.com/volley/volley/internal/types"
)

func (o *openFile) openCSV(contents *bufio.Reader, s *Source, leastColumns int) (err error) {
	if o.csv, err = csvfile.Open(contents, &s.options.CSV, leastColumns); err != nil {
		return err
	}
	fields := make([]arrow.Field, len(o.csv.Names))
	for i, name := range o.csv.Names {
		fields[i] = arrow.Field{Name: name, Type: arrow.Null, Nullable: true}
	}
	o.schema, o.closers = arrow.NewSchema(fields, nil), append(o.closers, o.csv.Close)
	return nil
}

// inferTypes settles how CSV files read each column, and makes the table's type hold that.
func (s *Source) inferTypes(ctx context.Context) error {
	options := &s.options.CSV
	for name := range options.Types {
		isApplicable := slices.ContainsFunc(s.columns, func(c *column) bool { return c.isInCSV })
		if isApplicable && !slices.ContainsFunc(s.columns, func(c *column) bool { return c.Name == name }) {
			return s.files[0].wrap(data.Invalid("--type: there is no column %q", name))
		}
	}
	var examined []int
	for i, c := range s.columns {
		if !c.isInCSV || options.Types[c.Name] != nil || !c.infersType() {
			continue
		}
		if c.isSampled = options.InferAllRows != nil && !options.InferAllRows(c.Name); !c.isSampled {
			examined = append(examined, i)
		}
	}
	if err := s.examine(ctx, examined); err != nil {
		return err
	}
	for _, c := range s.columns {
		if c.isInCSV {
			c.settle(options.Types[c.Name])
		}
	}
	return nil
}

// infersType reports whether CSV has a say in the type. Beside files in other formats it can only widen that of a number or an instant.
func (c *column) infersType() bool {
	return c.Type == nil || c.Type.ID() == arrow.NULL || isNumber(c.Type) || isInstant(c.Type)
}

func isInstant(dtype arrow.DataType) bool { return types.InfoOf(dtype).Family == types.Instant }

func (c *column) settle(given arrow.DataType) {
	own, doubt := c.evidence.Column(), c.evidence.Doubt(c.Name)
	if given != nil {
		own, doubt = csvfile.Column{Type: given}, nil
	}
	if c.Type == nil || c.Type.ID() == arrow.NULL {
		c.Type, c.csv, c.doubt = own.Type, own, doubt
		return
	}
	if exact := c.evidence.Decimal(); exact != nil && isFloat(own.Type) && arrow.IsDecimal(c.Type.ID()) {
		own = csvfile.Column{Type: exact}
	}
	switch common := commonType(c.Type, own.Type); {
	case common != nil && (isNumber(c.Type) && isNumber(own.Type) || isInstant(c.Type) && isInstant(own.Type)):
		if zoned, wider, ok := both[*arrow.TimestampType](c.Type, common); ok { // offsets in CSV name no zone
			common = &arrow.TimestampType{Unit: wider.Unit, TimeZone: zoned.TimeZone}
		}
		c.Type, c.csv = common, own
	case common == nil && given != nil && isBytes(given):
		c.Type, c.csv = given, own
	default:
		c.csv = csvfile.Column{Type: c.Type}
	}
}

// examine adds the evidence of all the rows of some columns, in the files that can be read again.
// The error of a file that a scan may rule out is kept for the scans that do not.
func (s *Source) examine(ctx context.Context, columns []int) error {
	files := slices.DeleteFunc(slices.Clone(s.files), func(f *file) bool { return f.err != nil || !f.isSampled || f.pipe != nil })
	for len(files) > 0 && len(columns) > 0 {
		failed, err := s.examineUntilError(ctx, files, columns)
		if err == nil || ctx.Err() != nil || len(failed.folders) == 0 {
			return err
		}
		failed.err, files = err, files[slices.Index(files, failed)+1:]
	}
	return nil
}

func (s *Source) examineUntilError(ctx context.Context, files []*file, columns []int) (failed *file, err error) {
	pass := s.newReader(ctx, nil, files, func(f *file, opened *openFile, one *scan.Scan, start starter) error {
		had := slices.DeleteFunc(slices.Clone(columns), func(column int) bool { return f.place(column) < 0 })
		for _, column := range had {
			one.Columns = append(one.Columns, f.place(column))
		}
		one.Start = func(bytes int64, job scan.Job) error {
			return start(bytes, func(func(arrow.RecordBatch) error) error { return job(nil) })
		}
		found, err := opened.csv.Examine(one, f.name)
		if err == nil {
			opened.afterJobs = func() {
				for i, column := range had {
					s.columns[column].evidence.Add(found[i])
				}
			}
		}
		return err
	})
	defer pass.Release()
	pass.Next()
	return pass.last, pass.err
}
