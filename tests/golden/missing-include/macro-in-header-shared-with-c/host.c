#include <float.h>
#include "limits_util.h"
float far_away(void) { return FAR_AWAY; }
