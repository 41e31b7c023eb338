void missing();
int main() { missing(); }
