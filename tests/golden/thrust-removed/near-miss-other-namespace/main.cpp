namespace maths {}
int one = maths::identity(1);
