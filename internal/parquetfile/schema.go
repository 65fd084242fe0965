package parquetfile

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/extensions"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/volley/volley/internal/types"
)

// A node is a column, or a field nested in one, and how its arrays are made.
type node struct {
	field    arrow.Field
	children []*node
	leaf     *leaf // in place of children
	// A level belongs to a row of this node's array if it is defined to RepeatedAncestorDefLevel.
	// It starts one if it repeats at RepLevel or less, and that is not null if defined to DefLevel.
	levels file.LevelInfo

	// built is the type of the array as it is first made, and conversions those that it then takes in turn.
	built       arrow.DataType
	conversions []arrow.DataType
	isVariant   bool
}

// A leaf is what the file stores a chunk of in each row group.
type leaf struct {
	number int
	column *schema.Column
	// dictionary, unless it is nil, is one of the node's conversions. Those before it are of its values.
	dictionary *arrow.DictionaryType
	lostOrder  bool
	orderGroup int     // the first row group that lists its ordered categories
	lacksUnit  bool    // it is INT96, and no stored schema describes it
	nullItems  float64 // how many items a null stands for, within lists of a fixed size
	mostLevels int     // in a batch
}

func (n *node) leaves() (leaves []*node) {
	if n.leaf != nil {
		return []*node{n}
	}
	for _, child := range n.children {
		leaves = append(leaves, child.leaves()...)
	}
	return leaves
}

// settleType works out the types of a node and of all that it nests, from the leaves up.
func (n *node) settleType() arrow.Field {
	fields := make([]arrow.Field, len(n.children))
	for i, child := range n.children {
		fields[i] = child.settleType()
	}
	switch t := n.built.(type) {
	case *arrow.StructType:
		n.built = arrow.StructOf(fields...)
	case *arrow.ListType:
		n.built = arrow.ListOfField(fields[0])
	case *arrow.LargeListType:
		n.built = arrow.LargeListOfField(fields[0])
	case *arrow.MapType:
		pair := n.children[0].children
		composed := arrow.MapOfFields(pair[0].field, pair[1].field)
		composed.KeysSorted, n.built = t.KeysSorted, composed
	}
	if n.field.Type = n.built; len(n.conversions) > 0 {
		n.field.Type = n.conversions[len(n.conversions)-1]
	} else if n.isVariant {
		if variant, err := extensions.NewVariantType(n.built); err == nil { // or else it stays a struct
			n.field.Type = variant
		}
	}
	return n.field
}

// A schemaWalk meets the leaves in the order of their chunks.
type schemaWalk struct {
	schema *schema.Schema
	leaves int
}

// columnsOf gives the columns the types that Parquet's own schema says.
func columnsOf(s *schema.Schema) ([]*node, error) {
	w, columns := schemaWalk{schema: s}, make([]*node, s.Root().NumFields())
	for i := range columns {
		var err error
		if columns[i], err = w.field(s.Root().Field(i), file.LevelInfo{}); err != nil {
			return nil, newNode(s.Root().Field(i), file.LevelInfo{}).wrap(err)
		}
	}
	return columns, nil
}

func newNode(p schema.Node, levels file.LevelInfo) *node {
	n := &node{levels: levels, field: arrow.Field{Name: p.Name(), Nullable: p.RepetitionType() == parquet.Repetitions.Optional}}
	if p.FieldID() >= 0 {
		n.field.Metadata = arrow.NewMetadata([]string{"PARQUET:field_id"}, []string{strconv.Itoa(int(p.FieldID()))})
	}
	return n
}

func isRepeated(p schema.Node) bool { return p.RepetitionType() == parquet.Repetitions.Repeated }

// field describes a member of a group. One that is repeated is a list of what it holds.
func (w *schemaWalk) field(p schema.Node, levels file.LevelInfo) (*node, error) {
	if !isRepeated(p) {
		levels.Increment(p)
		return w.value(p, levels)
	}
	list := newNode(p, levels)
	levels.Increment(p)
	item, err := w.value(p, levels)
	list.built, list.children = new(arrow.ListType), []*node{item}
	return list, err
}

// value describes one occurrence of p, whose repetition the levels already count.
func (w *schemaWalk) value(p schema.Node, levels file.LevelInfo) (*node, error) {
	if levels.DefLevel > math.MaxUint8 {
		return nil, errors.New("it nests too deeply")
	}
	n := newNode(p, levels)
	group, ok := p.(*schema.GroupNode)
	if !ok {
		n.leaf = &leaf{number: w.leaves, column: w.schema.Column(w.leaves), nullItems: 1, mostLevels: math.MaxInt}
		w.leaves++
		return n, n.setLeafType()
	}
	switch group.LogicalType().(type) {
	case schema.ListLogicalType:
		return n, w.list(n, group)
	case schema.MapLogicalType:
		return n, w.mapOf(n, group)
	case schema.VariantLogicalType:
		n.isVariant = true
	}
	return n, w.members(n, group)
}

func (w *schemaWalk) members(n *node, group *schema.GroupNode) (err error) {
	n.built, n.children = new(arrow.StructType), make([]*node, group.NumFields())
	for i := 0; i < len(n.children) && err == nil; i++ {
		n.children[i], err = w.field(group.Field(i), n.levels)
	}
	return err
}

// repeatedIn returns the one field of a list or a map, and the levels within it.
func repeatedIn(n *node, group *schema.GroupNode) (schema.Node, file.LevelInfo, error) {
	if group.NumFields() != 1 || !isRepeated(group.Field(0)) {
		return nil, n.levels, errors.New("a list or a map must have one field, which is repeated")
	}
	within := n.levels
	within.IncrementRepeated()
	return group.Field(0), within, nil
}

// list follows the format's rules for telling lists of two levels, which older writers made, from those of three.
func (w *schemaWalk) list(n *node, group *schema.GroupNode) error {
	repeated, within, err := repeatedIn(n, group)
	if err != nil {
		return err
	}
	n.built, n.children = new(arrow.ListType), make([]*node, 1)
	middle, isGroup := repeated.(*schema.GroupNode)
	if isGroup && middle.NumFields() == 1 && !isRepeated(middle.Field(0)) && !slices.Contains([]string{"array", group.Name() + "_tuple"}, middle.Name()) {
		n.children[0], err = w.field(middle.Field(0), within)
	} else {
		n.children[0], err = w.value(repeated, within)
	}
	return err
}

// mapOf knows keys and values by their places. A map with no values is a list of its keys.
func (w *schemaWalk) mapOf(n *node, group *schema.GroupNode) error {
	repeated, within, err := repeatedIn(n, group)
	if err != nil {
		return err
	}
	pairs, isGroup := repeated.(*schema.GroupNode)
	if !isGroup || pairs.NumFields() > 2 {
		return errors.New("a map must have keys, and at most values besides")
	}
	entries := newNode(pairs, within)
	if err := w.members(entries, pairs); err != nil {
		return err
	}
	if len(entries.children) == 1 {
		n.built, n.children = new(arrow.ListType), entries.children
		return nil
	}
	key, value := &entries.children[0].field, &entries.children[1].field
	key.Name, key.Nullable, value.Name = "key", false, "value" // some writers call keys optional
	n.built, n.children = new(arrow.MapType), []*node{entries}
	return nil
}

// setLeafType takes arrow-go's choice of type, except where that loses the meaning.
func (n *node) setLeafType() error {
	column := n.leaf.column
	switch logical := column.LogicalType().(type) {
	case schema.DecimalLogicalType: // whose precision some writers overstate for its bytes
		precision := int(logical.Precision())
		if precision > types.WideDigits || precision > types.NarrowDigits && !isBytes(column) {
			return fmt.Errorf("its decimals have %d digits, which is too many", precision)
		}
		n.built = types.DecimalType(precision, int(logical.Scale()))
		return nil
	case schema.EnumLogicalType:
		n.built = arrow.BinaryTypes.String
		return nil
	case schema.IntervalLogicalType:
		n.built = arrow.FixedWidthTypes.MonthDayNanoInterval
		return nil
	case schema.JSONLogicalType:
		json, err := extensions.NewJSONType(arrow.BinaryTypes.String)
		n.built, n.conversions = arrow.BinaryTypes.String, []arrow.DataType{json}
		return err
	}
	alone, err := schema.NewPrimitiveNodeLogical("", parquet.Repetitions.Required, column.LogicalType(), column.PhysicalType(), column.TypeLength(), -1)
	if err != nil {
		return err
	}
	converted, err := pqarrow.FromParquet(schema.NewSchema(schema.MustGroup(schema.NewGroupNode("", parquet.Repetitions.Required, schema.FieldList{alone}, -1))), nil, nil)
	if err != nil {
		return err
	}
	switch n.built = converted.Field(0).Type; t := n.built.(type) {
	case arrow.ExtensionType:
		n.built, n.conversions = t.StorageType(), []arrow.DataType{t}
	case *arrow.TimestampType:
		if n.leaf.lacksUnit = column.PhysicalType() == parquet.Types.Int96; n.leaf.lacksUnit {
			n.built = &arrow.TimestampType{Unit: arrow.Microsecond}
		}
	}
	return nil
}
