/* The part of a test program that another compiler builds. */
void write_unseen(int *place, int value)
{
    *place = value;
}

int read_unseen(const int *place)
{
    return *place;
}

void call_unseen(void (*function)(void))
{
    function();
}
