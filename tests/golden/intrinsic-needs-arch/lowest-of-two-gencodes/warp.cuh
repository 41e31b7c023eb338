#define WARP_SUM(x) __reduce_add_sync(~0u, x)
