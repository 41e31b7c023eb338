template <class T> void fill(T *v);
int main() { fill<int>(nullptr); }
