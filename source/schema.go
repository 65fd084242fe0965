package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/volley/volley/internal/csvfile"
	"github.com/volley/volley/internal/data"
)

// A column is one of the table's, with all that the files say of it.
type column struct {
	arrow.Field       // its Type is nil until something gives it one
	typedBy     *file // the last to change that
	files       int   // that have it

	isInCSV   bool
	isSampled bool // its evidence is that of the first rows alone
	evidence  csvfile.Evidence
	csv       csvfile.Column // how CSV files read it
	doubt     error

	folders arrow.Array // for each listed file, the text that its folders give it; or nil
}

// findSchema opens each file once, unless the options' filters rule it out.
func (s *Source) findSchema(ctx context.Context) error {
	if err := s.options.CSV.Check(); err != nil {
		return err
	}
	for i, f := range s.listed {
		f.number = i
	}
	partitions, err := partitionColumnsOf(s.listed, s.options.CSV.Types)
	if err != nil {
		return err
	}
	s.files = notRuledOut(s.listed, partitions, s.options.Where)
	if err := s.describe(ctx); err != nil {
		return err
	}
	if len(s.files) < len(s.listed) && !areEnough(s.files, partitions) {
		if err := s.addRuledOut(ctx); err != nil {
			return err
		}
	}
	s.ruledOut = len(s.listed) - len(s.files)
	if err := s.leaveOutStrangers(); err != nil {
		return err
	}
	if err := s.matchColumns(); err != nil {
		return err
	}
	for _, p := range partitions {
		s.addPartition(p)
	}
	if err := s.inferTypes(ctx); err != nil {
		return err
	}
	fields, metadata := make([]arrow.Field, len(s.columns)), arrow.Metadata{}
	for i, c := range s.columns {
		fields[i] = c.Field
	}
	if typed := slices.IndexFunc(s.files, func(f *file) bool { return f.err == nil && f.format != CSV }); typed >= 0 {
		metadata = s.files[typed].schema.Metadata()
	}
	s.schema = arrow.NewSchema(fields, &metadata)
	return nil
}

// areEnough reports whether some files give the table's types without the others. Those of
// CSV come from every row; and a file's own column counts, whatever its folder is called.
func areEnough(files []*file, partitions []partitionColumn) bool {
	return len(files) > 0 && !slices.ContainsFunc(files, func(f *file) bool {
		return f.format == CSV || f.err == nil && slices.ContainsFunc(partitions, func(p partitionColumn) bool { return f.schema.HasField(p.name) })
	})
}

// addRuledOut lets the files that the filters rule out have their say in the types, unless they are not of this table.
func (s *Source) addRuledOut(ctx context.Context) error {
	wanted, names := s.files, namesIn(s.files)
	s.files = slices.Clone(s.listed)
	err := s.describe(ctx)
	s.files = slices.DeleteFunc(s.files, func(f *file) bool {
		if len(wanted) > 0 && wanted[0] == f {
			wanted = wanted[1:]
			return false
		}
		return len(names) > 0 && !f.hasAnyOf(names)
	})
	return err
}

func namesIn(files []*file) map[string]bool {
	names, last := map[string]bool{}, new(arrow.Schema)
	for _, f := range files {
		if f.schema != nil && f.schema != last {
			for _, field := range f.schema.Fields() {
				names[field.Name] = true
			}
			last = f.schema
		}
	}
	return names
}

func (f *file) hasAnyOf(names map[string]bool) bool {
	for i := 0; f.schema != nil && i < f.schema.NumFields(); i++ {
		if names[f.schema.Field(i).Name] {
			return true
		}
	}
	return false
}

// describe reads each file's schema and, if it is CSV, the evidence of its first rows.
func (s *Source) describe(ctx context.Context) error {
	var last *file
	for _, f := range s.files {
		if f.schema != nil || f.err != nil {
			continue
		}
		f.err = f.describe(ctx, s)
		if err := ctx.Err(); err != nil {
			return err
		}
		if f.err != nil && f.promise != isUnknown && len(f.folders) == 0 {
			return f.err
		}
		if f.err == nil {
			if last != nil && last.schema.Equal(f.schema) {
				f.schema = last.schema // so that many wide files take little memory
			}
			last = f
		}
	}
	return nil
}

func (f *file) describe(ctx context.Context, s *Source) error {
	opened, err := f.open(ctx, s)
	if f.format, f.isCompressed = opened.format, opened.isCompressed; err != nil {
		return err
	}
	if f.size, f.schema = opened.size, opened.schema; f.pipe != nil {
		f.waiting.Store(opened)
	} else {
		defer opened.close()
	}
	if opened.csv != nil {
		var isAll bool
		f.sample, isAll, err = opened.csv.Sample(f.name)
		f.isSampled = !isAll
	}
	if err != nil || !f.isSampled || f.pipe != nil || f.csvColumns > 0 {
		return f.wrap(err)
	}
	used, err := opened.csv.UsedColumns(ctx)
	if err != nil || used == len(opened.csv.Names) {
		return f.wrap(err)
	}
	f.csvColumns = used
	return f.describe(ctx, s)
}

// leaveOutStrangers drops each file that neither its name nor its columns show to belong with
// the others. One that stays and cannot be read is an error, unless a scan may yet rule that file out.
func (s *Source) leaveOutStrangers() error {
	isInDoubt := func(f *file) bool { return f.promise == isUnknown && f.format == CSV }
	names := namesIn(slices.DeleteFunc(slices.Clone(s.files), isInDoubt))
	s.files = slices.DeleteFunc(s.files, func(f *file) bool {
		switch {
		case !isInDoubt(f) || len(names) == 0:
			return false
		case f.schema == nil && errors.Is(f.err, arrow.ErrInvalid) && !f.isCompressed:
			s.leaveOut(f.entry, "it is not a table")
		case f.schema != nil && !f.hasAnyOf(names):
			s.leaveOut(f.entry, "it has none of the other files' columns")
		default:
			return false
		}
		return true
	})
	haveAllFailed := !slices.ContainsFunc(s.files, func(f *file) bool { return f.err == nil })
	for _, f := range s.files {
		if f.err != nil && (len(f.folders) == 0 || haveAllFailed) {
			return f.err
		}
	}
	return nil
}

// matchColumns gives the table every file's columns, in order of their first appearance.
// They match by name, and those that share one in order.
func (s *Source) matchColumns() error {
	var first, last *file
	named, readable := map[string][]int{}, 0
	for _, f := range s.files {
		if f.err != nil {
			continue
		}
		first, readable = cmp.Or(first, f), readable+1
		isAsLast := last != nil && last.schema == f.schema && last.format == f.format
		if isAsLast {
			f.places = last.places
		} else if isRelated := s.findPlaces(f, named); !isRelated && f != first {
			return f.wrap(data.Invalid("it has no column in common with %s", first.name))
		}
		for i, place := range f.places {
			if place < 0 {
				continue
			}
			c := s.columns[i]
			if c.files++; f.format == CSV {
				c.isInCSV, c.Nullable = true, true
				c.evidence.Add(f.sample[place])
			} else if !isAsLast {
				if err := c.widen(f, f.schema.Field(place)); err != nil {
					return err
				}
			}
		}
		f.sample, last = nil, f
	}
	spellings := map[string]string{}
	for _, c := range s.columns {
		if c.files == readable {
			continue
		}
		c.Nullable = true
		folded := strings.ToLower(strings.TrimSpace(c.Name))
		if other, ok := spellings[folded]; ok && other != c.Name {
			s.notice(fmt.Sprintf("some files have a column %q and others %q; each is null where a file lacks it", other, c.Name))
		}
		spellings[folded] = c.Name
	}
	return nil
}

// findPlaces adds the columns that are new, and reports whether any is not.
func (s *Source) findPlaces(f *file, named map[string][]int) (isRelated bool) {
	f.places, isRelated = slices.Repeat([]int{-1}, len(s.columns)), len(s.columns) == 0 || f.schema.NumFields() == 0
	seen := map[string]int{}
	for place, field := range f.schema.Fields() {
		if known := named[field.Name]; seen[field.Name] < len(known) {
			f.places[known[seen[field.Name]]], isRelated = place, true
		} else {
			named[field.Name], f.places = append(known, len(s.columns)), append(f.places, place)
			s.columns = append(s.columns, &column{Field: arrow.Field{Name: field.Name}})
		}
		seen[field.Name]++
	}
	return isRelated
}

// widen makes a column hold a file's field too.
func (c *column) widen(f *file, field arrow.Field) error {
	if c.Type == nil {
		field.Nullable = field.Nullable || c.Nullable
		c.Field, c.typedBy = field, f
		return nil
	}
	common, ok := commonField(c.Field, field)
	if !ok {
		return f.wrap(fmt.Errorf("%w: column %q is %s, but %s in %s, and no type holds both", arrow.ErrType, c.Name, field.Type, c.Type, c.typedBy.name))
	}
	if !arrow.TypeEqual(common.Type, c.Type) {
		c.typedBy = f
	}
	c.Field = common
	return nil
}

// addPartition adds a column, or only stands in for one in the files that lack it.
func (s *Source) addPartition(p partitionColumn) {
	at := slices.IndexFunc(s.columns, func(c *column) bool { return c.Name == p.name })
	if at < 0 {
		at, s.columns = len(s.columns), append(s.columns, &column{Field: arrow.Field{Name: p.name, Type: p.values.DataType(), Nullable: true}})
	}
	s.columns[at].folders = p.spellings
}

// constant returns one row: the value of a column in a file that does not have it.
func (c *column) constant(f *file) (arrow.Array, error) {
	value := arrow.Array(array.NewNull(1))
	if c.folders != nil && c.folders.IsValid(f.number) {
		value = array.NewSlice(c.folders, int64(f.number), int64(f.number)+1)
	}
	typed, err := cast(context.Background(), value, c.Type)
	if err != nil {
		return nil, fmt.Errorf("the name of its folder does not fit column %q: %w", c.Name, err)
	}
	return typed, nil
}
