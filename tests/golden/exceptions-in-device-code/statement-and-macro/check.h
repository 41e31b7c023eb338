#pragma once

struct BadIndex { int index, size; };

#define CHECK_INDEX(i, n) \
    do { if ((i) >= (n)) throw BadIndex{i, n}; } while (0)
