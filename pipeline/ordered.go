package pipeline

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/dispatch"
	"github.com/volley/volley/internal/program"
)

// asOrdered undoes any runs around an ordered dictionary. It returns other nodes as they are.
func (s *scope) asOrdered(n *program.Node) *program.Node {
	if dtype := dispatch.OrderedType(n.Type); dtype != nil && n.Type.ID() != arrow.DICTIONARY {
		return s.converted(n, dtype)
	}
	return n
}

// coded returns the node by which an ordered dictionary is grouped, or its extremes are found,
// and the type of the results. For any other node it returns that and plain.
func (s *scope) coded(n *program.Node, plain arrow.DataType) (*program.Node, arrow.DataType) {
	dtype := dispatch.OrderedType(n.Type)
	if dtype == nil {
		return n, plain
	}
	codes := &program.Node{Op: program.Code, Args: []*program.Node{s.asOrdered(n)}, Detail: dispatch.NewOrder(dtype), Type: arrow.PrimitiveTypes.Uint32, Text: n.Text}
	return s.intern(codes, nil), dtype
}
