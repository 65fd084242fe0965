// Work on a whole table of groups. A record is in use if the last word of its key is set.
#include "groups.cuh"
#include "scan.cuh"

// group_move copies the records to a larger table, which starts as zeros.
KERNEL group_move(uint64* dst, int64 dstSlots, const uint64* src, int64 srcSlots, int64 stride, int64 keyWords, uint64 seed) {
  const Table table{dst, uint32(dstSlots), uint32(stride)};
  for (int64 from = threadInGrid(); from < srcSlots; from += threadsInGrid()) {
    const uint64* const record = src + from * stride;
    if (record[keyWords - 1] == 0) continue;
    uint32 slot = table.home(hashOf(record, int(keyWords), seed));
    while (atomicCAS(table.record(slot), 0, record[0]) != 0) slot = table.after(slot);
    for (int word = 1; word < int(stride); word++) table.record(slot)[word] = record[word];
  }
}

// group_list stores the slot of each group, in any order, and its first row, whose complement follows its key. listed starts as zero.
KERNEL group_list(uint64* firsts, uint32* inUse, uint64* listed, const uint64* records, int64 slots, int64 stride, int64 keyWords) {
  __shared__ uint64 start;
  for (int64 tile = blockIdx.x; tile * THREADS < slots; tile += gridDim.x) {
    const int64 slot = tile * THREADS + threadIdx.x;
    const uint64* const cells = records + slot * stride + keyWords;
    const bool isUsed = slot < slots && cells[-1] != 0;
    int count;
    const int before = scanBlock(int(isUsed), count);
    if (threadIdx.x == 0 && count != 0) start = atomicAdd(listed, uint64(count));
    __syncthreads();
    if (isUsed) firsts[start + before] = ~cells[0], inUse[start + before] = uint32(slot);
  }
}
