//go:build volley_never

package driver

// cu's dependencies ask for a genproto from before it was split into modules, which
// makes the imports of arrow-go's gRPC ambiguous and breaks `go mod tidy`, for
// importers too. This import keeps a current genproto in go.mod. It is never built.
import _ "google.golang.org/genproto/protobuf/api"
