#include "profiling/nvToolsExt.h"
