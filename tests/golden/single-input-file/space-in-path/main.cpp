#include "limit.h"
int main() {}
