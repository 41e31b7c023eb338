int verbose = 2;
