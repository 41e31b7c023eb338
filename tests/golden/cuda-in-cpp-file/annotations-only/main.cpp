#include "vec.h"
float f(Vec v) { return v.twice(); }
