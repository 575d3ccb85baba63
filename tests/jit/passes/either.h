// `a` where a pass fires. With -DNEAR it is `b`, which makes the nearest case where the pass must not.
#ifdef NEAR
#define EITHER(a, b) b
#else
#define EITHER(a, b) a
#endif
