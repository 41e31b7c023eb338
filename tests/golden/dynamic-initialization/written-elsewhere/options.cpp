extern int max_bounces;
void high_quality() { max_bounces = 16; }
