package text_test

import (
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/volley/volley/internal/sample"
	"github.com/volley/volley/kernels"
	"github.com/volley/volley/kernels/text"
)

// padded returns s with digits in its spare capacity, or with none.
func padded(s sample.Source, spelling string) []byte {
	b := []byte(spelling + "12345678")[:len(spelling)]
	if s.IntN(2) == 0 {
		b = b[:len(b):len(b)]
	}
	return b
}

// spelling draws something that is, or nearly is, a number.
func spelling(s sample.Source) string {
	digits := func(most int) string {
		var b strings.Builder
		for range s.IntN(most + 1) {
			b.WriteByte(sample.Pick(s, '0', '9', byte('0'+s.IntN(10)), byte('0'+s.IntN(10)), byte('0'+s.IntN(10))))
		}
		return b.String()
	}
	v := sample.Pick(s, "", "", "-", "+") + digits(sample.Pick(s, 3, 11, 21, 90))
	if s.IntN(2) == 0 {
		v += "." + digits(sample.Pick(s, 3, 18, 90)) + sample.Pick(s, "", "", "", "e5", "E-12", "e+40", "e")
	}
	if at := s.IntN(len(v) + 1); s.IntN(10) == 0 {
		v = v[:at] + sample.Pick(s, " ", "/", ":", "_", "-", ",", ".", "\xb1", "\x00", "x") + v[at:]
	}
	return v
}

var (
	integerForm = regexp.MustCompile(`^[+-]?\d+$`)
	numberForm  = regexp.MustCompile(`^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$`)
)

func checkInt[T kernels.Integer](t *testing.T, s sample.Source, v string) {
	want, isInt := new(big.Int).SetString(v, 10)
	got, ok := text.ParseInt[T](padded(s, v))
	fits := isInt && integerForm.MatchString(v) && (want.IsInt64() && kernels.Widen(T(want.Int64())).Big().Cmp(want) == 0 ||
		want.IsUint64() && kernels.Widen(T(want.Uint64())).Big().Cmp(want) == 0)
	if ok != fits || ok && string(text.AppendInt([]byte("x"), got)) != "x"+want.String() {
		t.Fatalf("%q as %T is %v (%t)", v, got, got, ok)
	}
}

func TestIntegers(t *testing.T) {
	s := sample.New(t)
	for range sample.Rounds(20000) {
		edge := new(big.Int).Lsh(big.NewInt(sample.Pick[int64](s, 1, -1)), sample.Pick[uint](s, 7, 8, 31, 63, 64, 65))
		for _, v := range []string{spelling(s), edge.Add(edge, big.NewInt(s.Int64N(3)-1)).String(), "0000000000000000000000" + spelling(s)} {
			checkInt[int8](t, s, v)
			checkInt[uint8](t, s, v)
			checkInt[int32](t, s, v)
			checkInt[int64](t, s, v)
			checkInt[uint64](t, s, v)
		}
	}
}

func TestParsingFloatsAndDecimals(t *testing.T) {
	s := sample.New(t)
	for round := range sample.Rounds(60000) {
		v := spelling(s)
		if round%4 == 0 { // beside a tie between two floats
			v = sample.Pick(s, "9007199254740993", "9007199254740993.001", "16777217", "16777217.00000000001", "1.000000059604644775", "1.000000059604644776")
		}
		for _, size := range []int{32, 64} {
			want, err := strconv.ParseFloat(v, size)
			got, ok := text.ParseFloat[float64](padded(s, v))
			if size == 32 {
				narrow, fits := text.ParseFloat[float32](padded(s, v))
				got, ok = float64(narrow), fits
			}
			if ok != (err == nil && numberForm.MatchString(v)) || ok && math.Float64bits(got) != math.Float64bits(want) {
				t.Fatalf("%q as float%d is %v (%t), want %v", v, size, got, ok, want)
			}
		}

		d, ok := text.ParseDecimal(padded(s, v))
		if ok != numberForm.MatchString(v) {
			t.Fatalf("%q is a decimal: %t", v, ok)
		}
		if want, _ := new(big.Rat).SetString(v); ok {
			scale := s.IntN(30) - 3
			scaled, _ := new(big.Rat).SetString("1e" + strconv.Itoa(scale))
			whole := new(big.Int).Quo(scaled.Mul(scaled, want).Num(), scaled.Denom())
			digits, exact, fits := d.At(scale)
			if fits = fits && digits.Fits(76); fits != (len(whole.Text(10))-strings.Count(whole.Text(10), "-") <= 76) ||
				fits && (digits.Big().Cmp(whole) != 0 || exact != scaled.IsInt()) {
				t.Fatalf("%q at scale %d is %s (exact: %t, fits: %t)", v, scale, digits.Big(), exact, fits)
			}
			printed, _ := new(big.Rat).SetString(string(text.AppendDecimal(nil, d)))
			nearest, _ := want.Float64()
			if float, _ := text.FloatOf[float64](d); !d.Truncated && (printed.Cmp(want) != 0 || float != nearest) {
				t.Fatalf("%q prints as %s, and is the float %v", v, text.AppendDecimal(nil, d), float)
			}
		}
	}
}

func TestFloatsPrintAsStrconvDoes(t *testing.T) {
	s := sample.New(t)
	for range sample.Rounds(400000) {
		v := sample.Pick(s, math.Ldexp(1+s.Float64(), s.IntN(75)-15), float64(s.Int64N(1e9))/math.Pow10(s.IntN(12)),
			math.Ldexp(float64(1+s.IntN(5)), s.IntN(70)-15), math.Nextafter(math.Pow10(s.IntN(21)-4), s.NormFloat64()*1e20), float64(s.Int64N(1<<53))/8)
		v = math.Copysign(v, s.NormFloat64())
		if got, want := string(text.AppendFloat(nil, v)), strconv.FormatFloat(v, 'f', -1, 64); got != want && math.Abs(v) >= 1e-6 {
			t.Fatalf("got %s, want %s", got, want)
		}
		if got, want := string(text.AppendFloat(nil, float32(v))), strconv.FormatFloat(v, 'f', -1, 32); got != want && math.Abs(v) >= 1e-6 {
			t.Fatalf("as a float32, got %s, want %s", got, want)
		}
	}
	for v, want := range map[float64]string{1e21: "1e+21", 1e-7: "1e-07", 0: "0", math.Inf(-1): "-inf", math.NaN(): "nan"} {
		if got := string(text.AppendFloat(nil, v)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestTimes(t *testing.T) {
	s := sample.New(t)
	for range sample.Rounds(20000) {
		offset := 60 * (s.IntN(2*1439) - 1439)
		want := time.Unix(s.Int64N(3e11)-6e10, s.Int64N(1e9)).In(time.FixedZone("", offset))
		local := want.Unix() + int64(offset)
		printed := text.AppendOffset(text.AppendClock(append(text.AppendDate(nil, local), ' '), local, int64(want.Nanosecond()), 9), offset)
		if string(printed) != want.Format("2006-01-02 15:04:05.000000000-0700") {
			t.Fatalf("%v prints as %s", want, printed)
		}
		for _, v := range []string{string(printed), want.Format(time.RFC3339Nano)} {
			if got, ok := text.ParseTimestamp(padded(s, v)); !ok || got != (text.Time{Seconds: want.Unix(), Nanoseconds: int64(want.Nanosecond()), HasOffset: true}) {
				t.Fatalf("%q reads as %+v (%t)", v, got, ok)
			}
		}
		far := (s.Int64N(2*text.MaxSeconds) - text.MaxSeconds) >> s.IntN(24) / 86400 * 86400
		if got, ok := text.ParseTimestamp(text.AppendDate(nil, far)); !ok || got.Seconds != far {
			t.Fatalf("%s reads as %+v (%t), want %d", text.AppendDate(nil, far), got, ok, far)
		}
	}
	for _, bad := range []string{
		"", "2023-02-29", "2024-04-31", "2024-00-10", "2024-13-01", "2024-01-00", "24-01-01", "20240-01-01", "2024-1-1", "2024/01/01", "2024-01-01 ",
		"2024-01-01T24:00", "2024-01-01T10:60", "2024-01-01T10:00:60", "2024-01-01T10:00:00.", "2024-01-01T10:00+1", "2024-01-01T10:00+01:", "2024-01-01T10:00Zx",
	} {
		if got, ok := text.ParseTimestamp([]byte(bad)); ok {
			t.Errorf("%q reads as %+v", bad, got)
		}
	}
}
