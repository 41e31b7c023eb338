#ifndef LIMITS_UTIL_H
#define LIMITS_UTIL_H

#define FAR_AWAY (FLT_MAX / 2)

#endif
