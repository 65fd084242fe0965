package types

import (
	"maps"
	"regexp"
	"slices"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/kernels"
)

// ByName holds the types whose names have no parts to read.
var ByName = func() map[string]arrow.DataType {
	p, f, b := arrow.PrimitiveTypes, arrow.FixedWidthTypes, arrow.BinaryTypes
	named := map[string]arrow.DataType{"string": b.String, "large_string": b.LargeString, "int": p.Int64}
	for _, t := range []arrow.DataType{
		p.Int8, p.Int16, p.Int32, p.Int64, p.Uint8, p.Uint16, p.Uint32, p.Uint64, f.Float16, p.Float32, p.Float64, f.Boolean,
		b.String, b.LargeString, b.StringView, b.Binary, b.LargeBinary, b.BinaryView, f.Date32, f.Date64,
		f.Time32s, f.Time32ms, f.Time64us, f.Time64ns, f.Duration_s, f.Duration_ms, f.Duration_us, f.Duration_ns,
	} {
		named[t.String()] = t
	}
	return named
}()

var (
	decimalName   = regexp.MustCompile(`^decimal(32|64|128|256|)\((\d{1,2}), ?(-?\d{1,2})\)$`)
	timestampName = regexp.MustCompile(`^timestamp\[(s|ms|us|ns)(?:, ?tz=(.+))?\]$`)
)

// ParseType is pipeline.ParseType.
func ParseType(name string) (arrow.DataType, error) {
	if dtype, ok := ByName[name]; ok {
		return dtype, nil
	}
	if parts := timestampName.FindStringSubmatch(name); parts != nil {
		dtype := &arrow.TimestampType{Unit: arrow.TimeUnit(slices.Index([]string{"s", "ms", "us", "ns"}, parts[1])), TimeZone: parts[2]}
		if _, err := dtype.GetZone(); err != nil {
			return nil, data.Invalid("there is no time zone %q", parts[2])
		}
		return dtype, nil
	}
	if parts := decimalName.FindStringSubmatch(name); parts != nil {
		precision, _ := strconv.Atoi(parts[2]) // the pattern has checked both
		scale, _ := strconv.Atoi(parts[3])
		id, most := arrow.DECIMAL128, 38
		switch {
		case parts[1] == "32":
			id, most = arrow.DECIMAL32, 9
		case parts[1] == "64":
			id, most = arrow.DECIMAL64, 18
		case parts[1] == "256" || parts[1] == "" && precision > most:
			id, most = arrow.DECIMAL256, kernels.MaxDigits
		}
		if precision < 1 || precision > most {
			return nil, data.Invalid("the precision of %s must be from 1 to %d", name, most)
		}
		return arrow.NewDecimalType(id, int32(precision), int32(scale))
	}
	return nil, data.Invalid("there is no type %q; types are written as %s, decimal(12, 2) or timestamp[ms, tz=UTC]", name, data.Nearest(name, slices.Sorted(maps.Keys(ByName))))
}
