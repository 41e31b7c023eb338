#pragma once
typedef struct { float w, h; } Size;
struct Ring { const int *points; int count; };
struct Shape { const char *name; const Size *size; const Ring *rings; };
#define BOX(w, h) (&(const Size){w, h})
