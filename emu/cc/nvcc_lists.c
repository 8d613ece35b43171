#include "cc/nvcc_lists.h"

#include <ctype.h>
#include <string.h>

static void end_word(struct words *words, struct text *word)
{
    if (word->length)
        words_add(words, word->data);
    text_free(word);
}

/* nvcc would cut -Wl,-z,now into three flags that mean nothing, so it can be left whole. */
static bool ends_in_linker_flag(const struct text *item)
{
    const char *const space = strrchr(text_string(item), ' ');
    return strcmp(space ? space + 1 : text_string(item), "-Wl") == 0;
}

bool nvcc_lists_split_value(struct words *items, const char *list, struct error *error)
{
    struct text item = {0};
    bool is_quoted = false, is_for_linker = false;
    for (const char *at = list; *at; at++) {
        is_for_linker = *at != ' ' && (is_for_linker || (*at == ',' && ends_in_linker_flag(&item)));
        is_quoted ^= *at == '"';
        if (*at == '\\' && at[1])
            text_add_bytes(&item, ++at, 1);
        else if (*at == ',' && !is_quoted && !is_for_linker)
            end_word(items, &item);
        else
            text_add_bytes(&item, at, 1);
    }
    end_word(items, &item);
    return !is_quoted ||
           FAIL(error, "a \" is left open in '%s'; write \\\" for the character", list);
}

void nvcc_lists_split_variable(struct words *words, const char *text)
{
    struct text word = {0};
    for (bool is_quoted = false; *text; text++) {
        is_quoted ^= *text == '"';
        const bool escapes = *text == '\\' && text[1];
        if (isspace((unsigned char)*text) && !is_quoted)
            end_word(words, &word);
        else
            text_add_bytes(&word, text, 1 + escapes);
        text += escapes;
    }
    end_word(words, &word);
}

void nvcc_lists_split_file(struct words *words, const char *text)
{
    struct text word = {0};
    for (char quote = 0; *text; text++) {
        if (*text == '\\' && text[1] && quote != '\'')
            text_add_bytes(&word, ++text, 1);
        else if (quote ? *text == quote : *text == '"' || *text == '\'')
            quote = quote ? 0 : *text;
        else if (quote || !isspace((unsigned char)*text))
            text_add_bytes(&word, text, 1);
        else
            end_word(words, &word);
    }
    end_word(words, &word);
}
