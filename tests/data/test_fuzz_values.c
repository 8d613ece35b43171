/* A damaged VALUE is refused with a message, or gives a job. */
#include "base/alloc.h"
#include "cli/launch.h"
#include "data/mutate.h"
#include "job/job.h"

#define VIEW "v={n=3,data=7,8,9,ends={1,2},taps=4,5,6,mode=MODE_SCALE,small=7,real=0.5}"

static void damaged_values_are_refused_or_read(void **state)
{
    (void)state;
    static const char *const samples[][2] = {
        {"--kernel=unpack", VIEW},
        {"--kernel=keep", "items=[{1,0.5},{.weight=2,tag='a'}]"},
        {"--kernel=keep", "list=fill:2:{1,{2,&list+1}}"},
        {"--kernel=keep", "rows=null,[1,2],zeros:2,&rows[1]"},
        {"--kernel=keep", "vectors=random:3:1:-2:2"},
        {"--kernel=keep", "raw=(struct item)iota:3"},
        {"--kernel=add", "out=&in+3B"},
    };
    static const char *const tokens[] = {
        ",",        "{",   "}",    "[",       "]",       "{}",     "=",
        ":",        "&",   "'",    " ",       "-",       "(",      ")",
        "1",        "nan", "null", "fill:2:", "empty:1", "(void)", "99999999999999999999",
        "(float *)"};
    uint64_t random = 3;
    unsigned long rounds = fuzz_rounds(3000), accepted = 0;
    struct library *pinned = library_open(kernels(), NULL);
    for (unsigned long round = 0; round < rounds; round++) {
        const char *const *sample = samples[round % COUNT_OF(samples)];
        size_t name = strcspn(sample[1], "=") + 1, size = strlen(sample[1] + name);
        char *value = fuzz_mutate(&random, sample[1] + name, &size, tokens, COUNT_OF(tokens));
        struct words words = {0};
        WORDS_ADD(&words, "run", kernels(), sample[0], "--grid=1", "--block=1");
        if (sample == samples[0])
            words_add(&words, "--arg=out=0");
        words_addf(&words, "--arg=%.*s%s", (int)name, sample[1], value);
        struct request request;
        struct error error;
        bool parsed = request_parse(&request, (int)words.count, words.items, NULL, &error);
        struct job *job = parsed ? job_prepare(&request, &error) : NULL;
        accepted += job != NULL;
        job_free(job);
        request_free(&request);
        words_free(&words);
        free(value);
    }
    library_close(pinned);
    assert_in_range(accepted, rounds / 100, rounds - rounds / 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(damaged_values_are_refused_or_read)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
