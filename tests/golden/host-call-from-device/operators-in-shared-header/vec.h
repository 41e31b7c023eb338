#ifndef VEC_H
#define VEC_H

void log_text(const char *text);

namespace geo {
template <class T> T product(T a, T b) { return a * b; }

struct Vec {
    float x, y;
    explicit Vec(const char *text) { log_text(text); }
    Vec(float a, float b) : x(a), y(b) {}
    Vec operator-(const Vec &o) const { return Vec(x - o.x, y - o.y); }
    Vec operator+(const Vec &o) const { return {x + o.x, y + o.y}; }
    float operator[](int i) const;
    friend Vec operator*(float s, const Vec &v) { return {s * v.x, s * v.y}; }
};

inline float Vec::operator[](int i) const { return i ? y : x; }
inline float dot(const Vec &a, const Vec &b) { return product(a[0], b[0]) + product(a[1], b[1]); }
inline Vec reflect(const Vec &v, const Vec &n) { return v - 2 * dot(v, n) * n; }
}

#endif
