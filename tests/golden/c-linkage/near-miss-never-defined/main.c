void gpu_start(int);
int main(void) { gpu_start(4); return 0; }
