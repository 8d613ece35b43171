/* Reading nvcc's command line. What is expected is what `nvcc --dryrun` shows. */
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "cc/nvcc_flags.h"
#include "support/support.h"

static bool parse_line(const char *line, struct nvcc_flags *flags, struct error *error)
{
    struct words words = {0};
    assert_true(words_split(&words, line, NULL));
    const bool ok = nvcc_flags_parse(flags, (const char *const *)words.items, words.count, error);
    words_free(&words);
    return ok;
}

static struct nvcc_flags parsed(const char *line)
{
    struct nvcc_flags flags;
    struct error error;
    if (!parse_line(line, &flags, &error))
        fail_msg("%s: %s", line, error.message);
    return flags;
}

static void assert_words(const struct words *words, const char *expected)
{
    const char *joined = "";
    for (size_t i = 0; i < words->count; i++)
        joined = formatted("%s%s%s", joined, i ? "|" : "", words->items[i]);
    assert_string_equal(joined, expected);
}

static void values_are_taken_in_each_of_nvccs_spellings(void **state)
{
    (void)state;
    struct nvcc_flags flags =
        parsed("-DA=1 -D B --define-macro=C -Iinc -isystem=sys -O 3 -std c++14 "
               "-Xcompiler '-fopenmp -Wall,-Wl,-z,now' -Xlinker=-rpath,lib -lm,z "
               "-Werror all-warnings -x cu -o=out a.cpp -lcudart -t4 -La,b");
    assert_words(&flags.preprocessor, "-D|A=1|-D|B|-D|C|-I|inc|-isystem|sys");
    assert_words(&flags.host, "-fopenmp|-Wall");
    assert_words(&flags.linker, "-Wl,-z,now|-Xlinker|-rpath|-Xlinker|lib|-L|a|-L|b");
    assert_words(&flags.inputs, "-lm|-lz|a.cpp");
    assert_string_equal(flags.optimization, "-O3");
    assert_string_equal(flags.cxx_standard, "-std=c++14");
    assert_string_equal(flags.output, "out");
    assert_int_equal(nvcc_flags_language(&flags, "a.cpp"), LANGUAGE_CUDA);
    nvcc_flags_free(&flags);
}

static void lists_are_split_at_commas_that_nothing_protects(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"-DA=1,B=2 -UC,,D", "-D|A=1|-D|B=2|-U|C|-U|D", ""},
        {"'-DA=1\\,2' '-DB=\"1,2\",C' '-DD=x y'", "-D|A=1,2|-D|B=\"1,2\"|-D|C|-D|D=x y", ""},
        {"'-DA=\\\"x\\\"' '-DB=a\\\\b' \"-DC='c'\"", "-D|A=\"x\"|-D|B=a\\b|-D|C='c'", ""},
        {"-I=a,b '-I\"c,d\"' -include e,f", "-I|a|-I|b|-I|c,d|-include|e|-include|f", ""},
        {"-Xcompiler ',\"-Wall\",\"-DS=a b\",-DT=1\\,2'", "", "-Wall|-DS=a b|-DT=1,2"},
        {"-Xcompiler '-Wl\\,-x,-g' -noeh -ftemplate-depth 9", "",
         "-g|-fno-exceptions|-ftemplate-depth=9"},
        {"-default-stream per-thread -default-stream legacy", "", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct nvcc_flags flags = parsed(cases[i][0]);
        assert_words(&flags.preprocessor, cases[i][1]);
        assert_words(&flags.host, cases[i][2]);
        nvcc_flags_free(&flags);
    }
}

static void one_architecture_is_chosen(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"-arch=native", "0"},
        {"-arch sm_35", "35"},
        {"-arch=sm_88", "88"},
        {"-arch=sm_90a", "90a"},
        {"-arch=compute_121f", "121f"},
        {"-arch=sm_86 -arch=sm_75", "75"},
        {"-arch=sm_75 -arch=sm_110", "110"},
        {"-arch=sm_75 -arch=native", "0"},
        {"-arch=sm_75 -gencode arch=compute_80,code=sm_80", "80"},
        {"-gencode arch=compute_90,code=sm_90 -gencode code=sm_90a,arch=compute_90a", "90a"},
        {"-gencode arch=compute_120,code=sm_120 -gencode arch=compute_100,code=sm_100", "100"},
        {"-gencode arch=compute_60 -gencode arch=compute_86 -gencode arch=compute_120", "86"},
        {"--generate-code=arch=compute_999,code=[sm_999] -gencode arch=compute_75", "75"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct nvcc_flags flags = parsed(cases[i][0]);
        assert_string_equal(formatted("%u%s", flags.arch.number, flags.arch.suffix), cases[i][1]);
        nvcc_flags_free(&flags);
    }
}

static void the_environment_adds_flags_at_both_ends(void **state)
{
    (void)state;
    setenv("NVCC_PREPEND_FLAGS", "-DP -arch=sm_70", 1);
    setenv("NVCC_APPEND_FLAGS", " -DA=\"x y\"  -DB=1,C --fmad false", 1);
    struct nvcc_flags flags = parsed("-DM -arch=sm_80 --fmad=true");
    unsetenv("NVCC_PREPEND_FLAGS");
    unsetenv("NVCC_APPEND_FLAGS");
    assert_words(&flags.preprocessor, "-D|P|-D|M|-D|A=\"x y\"|-D|B=1|-D|C");
    assert_int_equal(flags.arch.number, 80);
    assert_false(flags.fmad);
    nvcc_flags_free(&flags);
}

static void what_would_be_misread_is_refused(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"'-DA=\"x'", "left open"},
        {"-arch=sm_80a", "'sm_80a'"},
        {"-arch=sm_90f", "'sm_90f'"},
        {"--machine 32", "64-bit"},
        {"-default-stream=own", "'own'"},
        {"-Xptxas -v,--fmad=false", "-Xptxas --fmad=false is not supported"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct nvcc_flags flags;
        struct error error;
        assert_false(parse_line(cases[i][0], &flags, &error));
        assert_contains(error.message, cases[i][1]);
        nvcc_flags_free(&flags);
    }
}

static void assert_taken_or_refused_by_name(const char *name, const char *value)
{
    struct nvcc_flags flags;
    struct error error;
    if (parse_line(formatted("%s %s a.cu", name, value), &flags, &error)) {
        assert_int_not_equal(flags.inputs.count, 0);
        assert_string_equal(flags.inputs.items[flags.inputs.count - 1], "a.cu");
        assert_string_not_equal(flags.inputs.items[0], value);
        assert_int_equal(flags.c_warnings.count, 0);
    } else {
        assert_contains(error.message, formatted("%s is not supported: ", name));
    }
    nvcc_flags_free(&flags);
}

static void every_option_of_nvcc_is_taken_or_refused_by_name(void **state)
{
    (void)state;
    char *const options = alloc_string(file_contents("tests/cc/nvcc-options.txt"));
    size_t count = 0;
    for (char *rest = options, *line; (line = strsep(&rest, "\n"));) {
        struct words words = {0};
        assert_true(words_split(&words, line, NULL));
        for (size_t i = 0; words.count && i < 2; i++, count++)
            assert_taken_or_refused_by_name(words.items[i], words.count > 2 ? words.items[2] : "");
        words_free(&words);
    }
    free(options);
    assert_true(count > 250);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_are_taken_in_each_of_nvccs_spellings),
        cmocka_unit_test(lists_are_split_at_commas_that_nothing_protects),
        cmocka_unit_test(one_architecture_is_chosen),
        cmocka_unit_test(the_environment_adds_flags_at_both_ends),
        cmocka_unit_test(what_would_be_misread_is_refused),
        cmocka_unit_test(every_option_of_nvcc_is_taken_or_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
