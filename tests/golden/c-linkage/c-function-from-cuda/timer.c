double seconds(void) { return 0; }
