/* The part of a test program that is no CUDA source. */
void spin_elsewhere(const volatile int *flag)
{
    while (!*flag) {
    }
}

int read_elsewhere(const int *values, int count)
{
    int total = 0;
    for (int i = 0; i < count; i++)
        total += values[i]; // early
    return total;
}
