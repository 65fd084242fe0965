// The text of a filter or a take, given where each chosen row starts and ends in the source.
// text_count and text_offsets, around a filter_scan, make the result's offsets. text_locate
// and text_copy then divide the work by bytes of the result, however long its rows are.
#include "scan.cuh"

// A tile has one row for each thread.
template <class O> INLINE int64 lengthOf(const O* starts, const O* ends, int64 row, int64 rows) {
  return row < rows ? int64(ends[row] - starts[row]) : 0;
}

template <class O> INLINE void countText(int64* totals, const O* starts, const O* ends, int64 rows) {
  for (int64 tile = blockIdx.x; tile * THREADS < rows; tile += gridDim.x) {
    int64 bytes;
    scanBlock(lengthOf(starts, ends, tile * THREADS + threadIdx.x, rows), bytes);
    if (threadIdx.x == 0) totals[tile] = bytes;
  }
}

template <class O> INLINE void makeOffsets(O* offsets, const int64* totals, const O* starts, const O* ends, int64 rows) {
  if (threadInGrid() == 0) offsets[0] = 0;
  for (int64 tile = blockIdx.x; tile * THREADS < rows; tile += gridDim.x) {
    const int64 row = tile * THREADS + threadIdx.x, length = lengthOf(starts, ends, row, rows), base = totals[tile];
    int64 bytes;
    const int64 before = scanBlock(length, bytes);
    if (row < rows) offsets[row + 1] = O(base + before + length);
  }
}

// A span is the bytes of the result that a warp copies at once.
constexpr int SPAN_BYTES = 32 * 16;

// ownerOf returns the row that holds a byte, which is one of low to high.
template <class O> INLINE int64 ownerOf(const O* offsets, int64 byte, int64 low, int64 high) {
  while (low < high) {
    const int64 middle = (low + high) >> 1;
    if (offsets[middle + 1] <= byte) low = middle + 1;
    else high = middle;
  }
  return low;
}

// locate stores the row that holds each span's first byte, and then that of the last byte.
template <class O> INLINE void locate(int64* owners, const O* offsets, int64 rows, int64 size) {
  for (int64 span = threadInGrid(); (span - 1) * SPAN_BYTES < size; span += threadsInGrid()) {
    owners[span] = ownerOf(offsets, min(span * SPAN_BYTES, size - 1), 0, rows - 1);
  }
}

// firstBytes returns the mask of a word's first count bytes. The count may lie outside 0 to 8.
INLINE uint64 firstBytes(int count) { return count >= 8 ? ~uint64(0) : (uint64(1) << 8 * (count > 0 ? count : 0)) - 1; }

// bytesFrom returns the eight bytes that follow the first skipped, 0 to 7, of two words.
INLINE uint64 bytesFrom(uint64 low, uint64 high, int skipped) { return low >> 8 * skipped | high << 1 << (63 - 8 * skipped); }

// Text is a source, of which only bytes [begin, end) are sure to exist.
struct Text {
  const uint8* bytes;
  int64 begin, end;

  INLINE bool covers(int64 at) const { return at >= begin && at + 16 <= end; }

  // atEdge returns those of 16 bytes that exist.
  INLINE Word16 atEdge(int64 at) const {
    Word16 word{};
#pragma unroll 1
    for (int64 i = at + 15; i >= at; i--) {
      word = {word.low << 8 | (i >= begin && i < end ? bytes[i] : 0), word.high << 8 | word.low >> 56};
    }
    return word;
  }

  // window returns bytes [from, to) of the 16 that start anywhere, and zeros for the others.
  // It loads whichever of the two aligned words around them it needs.
  INLINE Word16 window(int64 start, int from, int to) const {
    const int skew = int((reinterpret_cast<uint64>(bytes) + start) % 16);
    const int64 at = start - skew;
    const bool needsA = skew + from < 16, needsB = skew + to > 16;
    Word16 a = reinterpret<Word16>(loadPackIf<16>(needsA && covers(at), bytes, at));
    Word16 b = reinterpret<Word16>(loadPackIf<16>(needsB && covers(at + 16), bytes, at + 16));
    if (needsA && !covers(at)) a = atEdge(at);
    if (needsB && !covers(at + 16)) b = atEdge(at + 16);
    if (skew >= 8) a = {a.high, b.low}, b.low = b.high;
    return {bytesFrom(a.low, a.high, skew % 8) & firstBytes(to) & ~firstBytes(from),
            bytesFrom(a.high, b.low, skew % 8) & firstBytes(to - 8) & ~firstBytes(from - 8)};
  }
};

// copyText has each thread put together 16 bytes of dst, the last padded with zeros. It
// searches its span's rows for its first byte, and again only to pass empty rows.
template <class O> INLINE void copyText(Word16* dst, Text src, const O* starts, const O* offsets, const int64* owners, int64 size) {
  for (int64 word = threadInGrid(); 16 * word < size; word += threadsInGrid()) {
    const int64 first = 16 * word, span = uint64(first) / SPAN_BYTES, lastRow = owners[span + 1], wanted = min(size - first, int64(16));
    Word16 out{};
    int filled = 0;
#pragma unroll 1
    for (int64 row = owners[span]; filled < wanted; row++) {
      if (offsets[row + 1] <= first + filled) row = ownerOf(offsets, first + filled, row + 1, lastRow);
      const int through = int(min(offsets[row + 1] - first, wanted));
      const Word16 part = src.window(starts[row] + (first - offsets[row]), filled, through);
      out = {out.low | part.low, out.high | part.high};
      filled = through;
    }
    storePack(dst, word, Pack<Word16, 1>{{out}});
  }
}

#define TEXT(width, O)                                                                                         \
  KERNEL text_count_##width(int64* totals, const O* starts, const O* ends, int64 rows) {                       \
    countText(totals, starts, ends, rows);                                                                     \
  }                                                                                                            \
  KERNEL text_offsets_##width(O* offsets, const int64* totals, const O* starts, const O* ends, int64 rows) {   \
    makeOffsets(offsets, totals, starts, ends, rows);                                                          \
  }                                                                                                            \
  KERNEL text_locate_##width(int64* owners, const O* offsets, int64 rows, int64 size) {                        \
    locate(owners, offsets, rows, size);                                                                       \
  }                                                                                                            \
  KERNEL text_copy_##width(Word16* dst, const uint8* src, const O* srcOffsets, int64 srcRows, const O* starts, \
                           const O* offsets, const int64* owners, int64 size) {                                \
    copyText(dst, Text{src, srcOffsets[0], srcOffsets[srcRows]}, starts, offsets, owners, size);               \
  }
TEXT(32, int32) TEXT(64, int64)
