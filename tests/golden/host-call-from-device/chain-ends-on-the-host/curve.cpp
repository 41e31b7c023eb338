float curve(float x) { return x * x; }
