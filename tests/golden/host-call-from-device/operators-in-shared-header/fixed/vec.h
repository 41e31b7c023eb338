#ifndef VEC_H
#define VEC_H

#ifndef HOST_DEVICE
#ifdef __CUDACC__
#define HOST_DEVICE __host__ __device__
#else
#define HOST_DEVICE
#endif
#endif

void log_text(const char *text);

namespace geo {
template <class T> HOST_DEVICE T product(T a, T b) { return a * b; }

struct Vec {
    float x, y;
    explicit Vec(const char *text) { log_text(text); }
    HOST_DEVICE Vec(float a, float b) : x(a), y(b) {}
    HOST_DEVICE Vec operator-(const Vec &o) const { return Vec(x - o.x, y - o.y); }
    Vec operator+(const Vec &o) const { return {x + o.x, y + o.y}; }
    HOST_DEVICE float operator[](int i) const;
    friend HOST_DEVICE Vec operator*(float s, const Vec &v) { return {s * v.x, s * v.y}; }
};

HOST_DEVICE inline float Vec::operator[](int i) const { return i ? y : x; }
HOST_DEVICE inline float dot(const Vec &a, const Vec &b) { return product(a[0], b[0]) + product(a[1], b[1]); }
HOST_DEVICE inline Vec reflect(const Vec &v, const Vec &n) { return v - 2 * dot(v, n) * n; }
}

#endif
