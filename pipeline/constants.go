package pipeline

import (
	"strconv"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/ops/compare"
	"github.com/volley/volley/internal/ops/logic"
)

// In text, 2020 and "unit price" are constants even if columns have those names. Where a
// constant would be of no use, that is nearly always a mistake, which would give a wrong answer.

// spelledAs notes how a parsed constant was written: first its parts, and last the whole.
func (e Expr) spelledAs(whole string, parts ...Expr) Expr {
	const longest = 100 // bytes of a whole, which keeps a long sum from taking quadratic memory
	e.spellings = nil
	for i, part := range parts {
		if i == 0 {
			e.spellings = part.spellings // which nothing else uses now
		} else {
			e.spellings = append(e.spellings, part.spellings...)
		}
	}
	if len(parts) == 0 || len(whole) <= longest {
		e.spellings = append(e.spellings, whole)
	}
	return e
}

func (e Expr) spelling() string {
	if len(e.spellings) == 0 {
		return ""
	}
	return e.spellings[len(e.spellings)-1]
}

// written returns one of a constant's spellings as it is in the text.
func written(e Expr, spelling string) string {
	if _, isText := e.value.(string); isText {
		return strconv.Quote(spelling)
	}
	return spelling
}

// checkConstants refuses a constant that spells a column's name where a column is expected: in e,
// if wantsColumn and e has none; in an aggregate that has none; or in a test that has none.
func (s *scope) checkConstants(e Expr, wantsColumn bool) error {
	_, isComparison := compare.Of(e.function)
	isLogic := e.function == logic.And || e.function == logic.Or || e.function == logic.Not
	if wantsColumn && e.spellings != nil {
		for _, name := range append([]string{e.spelling()}, e.spellings...) {
			if _, isColumn := s.places[name]; isColumn {
				return data.Invalid("%s is a constant, but a column has that name: write col(%q) for the column, or %s(%[1]s) for the constant", written(e, name), name, litFunction)
			}
		}
	}
	wantsColumn = isLogic || e.isAggregate() || !e.varies && (wantsColumn || isComparison || e.function == compare.IsIn || e.function == logic.IsNull)
	for _, arg := range e.args {
		if err := s.checkConstants(arg, wantsColumn); err != nil {
			return err
		}
	}
	return nil
}
