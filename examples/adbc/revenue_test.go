package adbc

import (
	"cmp"
	"os"
	"testing"

	"github.com/apache/arrow-adbc/go/adbc/drivermgr"
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
)

func TestRevenueByRegionEqualsSQLitesOwn(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	database, err := drivermgr.Driver{}.NewDatabase(map[string]string{"driver": cmp.Or(os.Getenv("ADBC_SQLITE_DRIVER"), "adbc_driver_sqlite")})
	check(err)
	defer func() { check(database.Close()) }()
	connection, err := database.Open(t.Context())
	check(err)
	defer func() { check(connection.Close()) }()
	statement, err := connection.NewStatement()
	check(err)
	defer func() { check(statement.Close()) }()

	check(statement.SetSqlQuery(`CREATE TABLE orders AS
		WITH RECURSIVE ids(id) AS (SELECT 0 UNION ALL SELECT id + 1 FROM ids WHERE id < 50000)
		SELECT 'region ' || (id / 10000) AS region, id % 97 / 4.0 AS price, nullif(id % 7, 3) AS quantity FROM ids`))
	_, err = statement.ExecuteUpdate(t.Context())
	check(err)

	got, err := RevenueByRegion(t.Context(), connection)
	check(err)
	defer got.Release()

	check(statement.SetSqlQuery("SELECT region, sum(price * quantity) FROM orders WHERE quantity > 1 GROUP BY region ORDER BY region"))
	own, _, err := statement.ExecuteQuery(t.Context())
	check(err)
	defer own.Release()
	if !own.Next() || own.RecordBatch().NumRows() != 6 {
		t.Fatal("SQLite did not find six regions: ", own.Err())
	}
	for i, want := range own.RecordBatch().Columns() {
		chunked := arrow.NewChunked(want.DataType(), []arrow.Array{want})
		defer chunked.Release()
		if !array.ChunkedEqual(got.Column(i).Data(), chunked) {
			t.Errorf("got %v, want %v", got.Column(i).Data().Chunks(), want)
		}
	}
}
