package flight

import (
	"fmt"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"
)

// shop sends a batch of orders a hundred times. For the ticket "broken" it then fails.
type shop struct{ flight.BaseFlightServer }

func (*shop) DoGet(ticket *flight.Ticket, stream flight.FlightService_DoGetServer) error {
	schema := arrow.NewSchema([]arrow.Field{
		{Name: "region", Type: arrow.BinaryTypes.String},
		{Name: "price", Type: arrow.PrimitiveTypes.Float64},
		{Name: "quantity", Type: arrow.PrimitiveTypes.Int32},
	}, nil)
	batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(`[
		{"region": "north", "price": 2.5, "quantity": 2}, {"region": "south", "price": 9, "quantity": 1},
		{"region": "south", "price": 1, "quantity": 3}, {"region": "north", "price": 0.5, "quantity": 4}]`))
	if err != nil {
		return err
	}
	writer := flight.NewRecordWriter(stream, ipc.WithSchema(schema))
	for range 100 {
		if err := writer.Write(batch); err != nil {
			return err
		}
	}
	if string(ticket.Ticket) == "broken" {
		return status.Error(codes.DataLoss, "the disk failed")
	}
	return writer.Close()
}

func TestRevenueByRegion(t *testing.T) {
	server := flight.NewServerWithMiddleware(nil)
	if err := server.Init("127.0.0.1:0"); err != nil {
		t.Fatal(err)
	}
	server.RegisterFlightService(&shop{})
	go server.Serve() //nolint:errcheck // a failure shows in the client
	defer server.Shutdown()
	client, err := flight.NewClientWithMiddleware(server.Addr().String(), nil, nil, grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close() //nolint:errcheck // nothing was written

	revenue, err := RevenueByRegion(t.Context(), client, &flight.Ticket{Ticket: []byte("orders")})
	if err != nil {
		t.Fatal(err)
	}
	defer revenue.Release()
	if got, want := fmt.Sprint(revenue.Column(0).Data().Chunks(), revenue.Column(1).Data().Chunks()), `[["north" "south"]] [[700 300]]`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}

	if _, err := RevenueByRegion(t.Context(), client, &flight.Ticket{Ticket: []byte("broken")}); status.Code(err) != codes.DataLoss {
		t.Errorf("a stream that broke gave %v", err)
	}
}
