package text

import (
	"time"

	"github.com/volley/volley/kernels"
)

const secondsPerDay = 24 * 60 * 60

// A Time is a point read from text.
type Time struct {
	Seconds     int64 // since 1970, or since midnight; in UTC if HasOffset
	Nanoseconds int64
	HasOffset   bool
	// Truncated says that digits other than zero were dropped, after the nanoseconds.
	Truncated bool
}

// A scanner reads the fixed fields of ISO 8601. Its first failure sticks.
type scanner struct {
	rest   []byte
	failed bool
}

// skip consumes the next byte if it is one of the two given.
func (s *scanner) skip(a, b byte) bool {
	found := len(s.rest) > 0 && (s.rest[0] == a || s.rest[0] == b)
	if found {
		s.rest = s.rest[1:]
	}
	return found
}

func (s *scanner) expect(b byte) { s.failed = !s.skip(b, b) || s.failed }

// two reads two digits, of at most a value.
func (s *scanner) two(most int) int {
	if len(s.rest) < 2 || s.rest[0]-'0' > 9 || s.rest[1]-'0' > 9 {
		s.failed = true
		return 0
	}
	v := int(s.rest[0]-'0')*10 + int(s.rest[1]-'0')
	s.rest, s.failed = s.rest[2:], s.failed || v > most
	return v
}

func (s *scanner) date() int64 {
	sign := 1
	if len(s.rest) > 0 && s.rest[0] == '-' {
		sign = -1
	}
	signed := s.skip('-', '+')
	year, count := scanDigits(0, s.rest)
	s.rest, s.failed = s.rest[count:], count < 4 || count > 9 || count > 4 && !signed
	s.expect('-')
	month := time.Month(s.two(12))
	s.expect('-')
	day := s.two(31)
	midnight := time.Date(sign*int(year), month, day, 0, 0, 0, 0, time.UTC)
	s.failed = s.failed || month == 0 || day == 0 || day > 28 && midnight.Day() != day
	return midnight.Unix()
}

// clock reads hh:mm[:ss[.fraction]] and adds it to t.
func (s *scanner) clock(t *Time) {
	seconds := 3600 * s.two(23)
	s.expect(':')
	if seconds += 60 * s.two(59); s.skip(':', ':') {
		if seconds += s.two(59); s.skip('.', '.') {
			_, count := scanDigits(0, s.rest)
			fraction, kept := scanDigits(0, s.rest[:min(count, 9)])
			for _, digit := range s.rest[kept:count] {
				t.Truncated = t.Truncated || digit != '0'
			}
			t.Nanoseconds, s.rest, s.failed = int64(fraction*kernels.PowersOfTen[9-kept]), s.rest[count:], s.failed || count == 0
		}
	}
	t.Seconds += int64(seconds)
}

// offset reads Z, ±hh, ±hhmm or ±hh:mm, if it is there.
func (s *scanner) offset(t *Time) {
	if t.HasOffset = len(s.rest) > 0; !t.HasOffset || s.skip('Z', 'z') {
		return
	}
	sign := int64(1)
	if s.rest[0] == '-' {
		sign = -1
	}
	s.failed = !s.skip('+', '-') || s.failed
	seconds := 3600 * s.two(23)
	if s.skip(':', ':') || len(s.rest) > 0 {
		seconds += 60 * s.two(59)
	}
	t.Seconds -= sign * int64(seconds)
}

// ParseTimestamp reads YYYY-MM-DD, which T or a space, a time and an offset may follow.
// A year outside 0 to 9999 has a sign.
func ParseTimestamp(text []byte) (t Time, ok bool) {
	s := scanner{rest: text}
	if t.Seconds = s.date(); s.skip('T', ' ') {
		s.clock(&t)
		s.offset(&t)
	}
	return t, !s.failed && len(s.rest) == 0
}

// ParseClock reads hh:mm, hh:mm:ss or hh:mm:ss.fraction.
func ParseClock(text []byte) (t Time, ok bool) {
	s := scanner{rest: text}
	s.clock(&t)
	return t, !s.failed && len(s.rest) == 0
}

// MaxSeconds bounds the times that can be written, to years of at most nine digits.
const MaxSeconds = 31e15

func appendTwo(dst []byte, before byte, v int) []byte {
	return append(dst, before, byte('0'+v/10), byte('0'+v%10))
}

// AppendDate appends the date of a time in seconds since 1970.
func AppendDate(dst []byte, seconds int64) []byte {
	year, month, day := time.Unix(seconds, 0).UTC().Date()
	if year < 0 {
		dst = append(dst, '-')
	} else if year > 9999 {
		dst = append(dst, '+')
	}
	return appendTwo(appendTwo(appendPadded(dst, uint64(max(year, -year)), 4), '-', int(month)), '-', day)
}

// AppendClock appends the time of day of a time in seconds, with a fraction of that many digits.
func AppendClock(dst []byte, seconds, fraction int64, digits int) []byte {
	second := int((seconds%secondsPerDay + secondsPerDay) % secondsPerDay)
	dst = append(dst, byte('0'+second/36000), byte('0'+second/3600%10))
	if dst = appendTwo(appendTwo(dst, ':', second/60%60), ':', second%60); digits > 0 {
		dst = appendPadded(append(dst, '.'), uint64(fraction), digits)
	}
	return dst
}

// AppendOffset appends an offset of whole minutes east of UTC as ±hhmm.
func AppendOffset(dst []byte, seconds int) []byte {
	sign := byte('+')
	if seconds < 0 {
		sign, seconds = '-', -seconds
	}
	return append(appendTwo(dst, sign, seconds/3600), byte('0'+seconds/600%6), byte('0'+seconds/60%10))
}
