namespace a { int n; }
int n;
using namespace a;
int m = n;
