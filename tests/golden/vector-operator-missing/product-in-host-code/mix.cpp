#include <cuComplex.h>

cuComplex mix(cuComplex a, cuComplex b) { return a * b; }
