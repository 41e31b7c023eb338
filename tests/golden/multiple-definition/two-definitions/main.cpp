int verbose = 1;
int main() {}
