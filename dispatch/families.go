package dispatch

import (
	_ "github.com/volley/volley/internal/ops/aggregate"
	_ "github.com/volley/volley/internal/ops/arith"
	_ "github.com/volley/volley/internal/ops/compare"
	_ "github.com/volley/volley/internal/ops/convert"
	_ "github.com/volley/volley/internal/ops/logic"
	_ "github.com/volley/volley/internal/ops/rows"
)
