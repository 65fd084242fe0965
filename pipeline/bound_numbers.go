package pipeline

import (
	"go/constant"
	"go/token"
	"math/big"
	"reflect"
	"slices"
	"strconv"

	"github.com/volley/volley/internal/program"
)

// withExactArithmetic does the parser's exact arithmetic on the numbers that Bind has given, so
// that 1 - $discount is the literal that 1 - 0.07 is. What would fail is left for the rows that need it.
func (s *scope) withExactArithmetic(e Expr) Expr {
	if !e.varies || e.kind != callExpr {
		return e
	}
	e.args, e.settings = mapped(e.args, s.withExactArithmetic), mapped(e.settings, s.exactSetting)
	numbers := mapped(e.args, s.exactNumber)
	if e.token.Precedence() < token.ADD.Precedence() || slices.Contains(numbers, nil) {
		return e
	}
	result := convertUnary(e.token, exactly(numbers[0]))
	if len(numbers) == 2 {
		result = convertBinary(e.token, exactly(numbers[0]), exactly(numbers[1]))
	}
	if rounded(result).err != nil {
		return e
	}
	return rounded(result)
}

func (s *scope) exactSetting(setting any) any {
	if given, ok := setting.(Expr); ok && given.kind == callExpr {
		if setting = s.withExactArithmetic(given); setting.(Expr).kind == literalExpr {
			return setting.(Expr).value
		}
	}
	return setting
}

// exactNumber returns nil for anything but a finite Go number. A float64 counts as its shortest spelling.
func (s *scope) exactNumber(e Expr) constant.Value {
	value := e.value
	if n := s.parameters[e.name]; e.kind == parameterExpr && n != nil && n.Op == program.Literal {
		value = n.Detail
	}
	var exact *big.Rat
	switch value := value.(type) {
	case int, int8, int16, int32, int64:
		return constant.MakeInt64(reflect.ValueOf(value).Int())
	case uint, uint8, uint16, uint32, uint64:
		return constant.MakeUint64(reflect.ValueOf(value).Uint())
	case float64:
		exact, _ = new(big.Rat).SetString(strconv.FormatFloat(value, 'g', -1, 64))
	case longNumber:
		exact, _ = new(big.Rat).SetString(value.decimal.text)
	}
	if exact == nil {
		return nil
	}
	return constant.Make(exact)
}
