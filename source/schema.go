package source

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/csvfile"
	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/scan"
)

// findSchema opens each file once. The first gives the order of the columns, and the
// first that is not CSV their types.
func (s *Source) findSchema(ctx context.Context) error {
	if err := s.options.CSV.Check(); err != nil {
		return err
	}
	var fields []arrow.Field
	var typed *file
	var evidence []csvfile.Evidence
	var longer []*file // CSV files that have more than their sample, and can be read again
	for _, f := range s.files {
		sample, isAll, err := s.describe(f)
		if err == nil && f == s.files[0] {
			fields, evidence = f.schema.Fields(), make([]csvfile.Evidence, f.schema.NumFields())
		}
		if err == nil {
			err = f.blame(f.findPlaces(s.files[0]))
		}
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		if f.format == CSV && !isAll && f.pipe == nil {
			longer = append(longer, f)
		} else if f.format != CSV && typed == nil {
			typed = f
		}
		for i, place := range f.places {
			field := f.schema.Field(place)
			switch nullable := fields[i].Nullable || field.Nullable; {
			case f.format == CSV:
				evidence[i].Add(sample[place])
				fields[i].Nullable = true
			case f == typed || arrow.TypeEqual(field.Type, fields[i].Type):
				if f == typed {
					fields[i] = field
				}
				fields[i].Nullable = nullable
			default:
				return f.blame(fmt.Errorf("%w: column %q is %s, but %s in %s", arrow.ErrType, field.Name, field.Type, fields[i].Type, typed.name))
			}
		}
	}
	if typed == nil {
		return s.inferTypes(ctx, fields, evidence, longer)
	}
	for _, field := range fields {
		s.csv = append(s.csv, csvfile.Column{Type: field.Type})
	}
	metadata := typed.schema.Metadata()
	s.schema = arrow.NewSchema(fields, &metadata)
	return nil
}

// describe reads a file's schema and, if it is CSV, the evidence of its first rows.
func (s *Source) describe(f *file) (sample []csvfile.Evidence, isAll bool, err error) {
	opened, err := f.open(s)
	if err != nil {
		return nil, false, err
	}
	if f.format, f.size, f.schema = opened.format, opened.size, opened.schema; f.pipe != nil {
		f.waiting.Store(opened)
	} else {
		defer opened.close()
	}
	if opened.csv != nil {
		sample, isAll, err = opened.csv.Sample(f.name)
	}
	return sample, isAll, f.blame(err)
}

// findPlaces matches columns by name, and those that share one in order.
func (f *file) findPlaces(first *file) error {
	unmatched := map[string][]int{}
	for i, field := range f.schema.Fields() {
		unmatched[field.Name] = append(unmatched[field.Name], i)
	}
	for _, field := range first.schema.Fields() {
		places := unmatched[field.Name]
		if len(places) == 0 {
			return data.Invalid("it lacks the column %q, which %s has", field.Name, first.name)
		}
		f.places, unmatched[field.Name] = append(f.places, places[0]), places[1:]
	}
	for _, field := range f.schema.Fields() {
		if len(unmatched[field.Name]) > 0 {
			return data.Invalid("it has a column %q, which %s lacks", field.Name, first.name)
		}
	}
	return nil
}

func (s *Source) inferTypes(ctx context.Context, fields []arrow.Field, evidence []csvfile.Evidence, longer []*file) error {
	options := &s.options.CSV
	for name := range options.Types {
		if !slices.ContainsFunc(fields, func(f arrow.Field) bool { return f.Name == name }) {
			return s.files[0].blame(data.Invalid("--type: there is no column %q", name))
		}
	}
	var columns []int
	for i, field := range fields {
		if options.Types[field.Name] == nil && (options.InferAllRows == nil || options.InferAllRows(field.Name)) {
			columns = append(columns, i)
		}
	}
	if err := s.examine(ctx, longer, columns, evidence); err != nil {
		return err
	}
	for i, field := range fields {
		column, doubt := evidence[i].Column(), evidence[i].Doubt(field.Name)
		if given := options.Types[field.Name]; given != nil {
			column, doubt = csvfile.Column{Type: given}, nil
		}
		fields[i].Type, s.csv, s.doubts = column.Type, append(s.csv, column), append(s.doubts, doubt)
	}
	s.schema = arrow.NewSchema(fields, nil)
	return nil
}

// examine adds the evidence of all the rows of some columns.
func (s *Source) examine(ctx context.Context, files []*file, columns []int, evidence []csvfile.Evidence) error {
	if len(files) == 0 || len(columns) == 0 {
		return nil
	}
	var found []*[]csvfile.Evidence
	pass := s.newReader(ctx, nil, files, scan.Request{Columns: columns}, func(f *file, opened *openFile, one *scan.Scan) error {
		more, err := opened.csv.Examine(one, f.name)
		found = append(found, more...)
		return err
	})
	defer pass.Release()
	if pass.Next(); pass.err != nil {
		return pass.err
	}
	for _, chunk := range found {
		for i, column := range columns {
			evidence[column].Add((*chunk)[i])
		}
	}
	return nil
}
