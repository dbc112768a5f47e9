typedef long count_t;
