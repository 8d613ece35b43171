/* Loads the library that its first argument names, and gives its play() the others. */
#include <dlfcn.h>

int main(int count, char **argv)
{
    void *const library = dlopen(argv[1], RTLD_NOW);
    int (*const play)(int, char **) = library ? dlsym(library, "play") : 0;
    return play ? play(count - 1, argv + 1) : 99;
}
