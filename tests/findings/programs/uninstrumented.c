// The part of the program that is built without cuemu.
int read_uninstrumented(const int *place)
{
    return *place;
}

void call_uninstrumented(void (*function)(void))
{
    function();
}
