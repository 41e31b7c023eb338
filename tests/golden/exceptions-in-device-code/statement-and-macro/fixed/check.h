#pragma once

struct BadIndex { int index, size; };

#ifdef __CUDA_ARCH__
#define THROW_OR_TRAP(...) __trap()
#else
#define THROW_OR_TRAP(...) throw __VA_ARGS__
#endif

#define CHECK_INDEX(i, n) \
    do { if ((i) >= (n)) THROW_OR_TRAP(BadIndex{i, n}); } while (0)
