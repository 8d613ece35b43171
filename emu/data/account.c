#include "data/account.h"

#include "base/intern.h"
#include "base/words.h"

#include <inttypes.h>
#include <string.h>

enum { MAX_HEADER_SHOWN = 40 };

static void add_shape(struct text *out, const struct account *account)
{
    if (account->width)
        text_addf(out, "read %zu row%s of ", account->row_count, text_plural(account->row_count));
    else
        text_addf(out, "read %" PRIu64 " number%s", account->number_count,
                  text_plural(account->number_count));
    if (account->column)
        text_addf(out, "column %zu", account->column);
    else if (account->width)
        text_addf(out, "%zu column%s", account->width, text_plural(account->width));
}

static void add_header(struct words *skipped, const struct row *header)
{
    size_t length = strnlen(header->text, MAX_HEADER_SHOWN);
    while (length > 0 && (header->text[length] & 0xc0) == 0x80)
        length--;
    words_addf(skipped, "the header '%.*s%s' (line %zu)", (int)length, header->text,
               header->text[length] ? "..." : "", header->line);
}

static void add_count(struct words *skipped, size_t count, const char *noun)
{
    if (count)
        words_addf(skipped, "%zu %s%s", count, noun, text_plural(count));
}

const char *account_describe(const struct account *account, const struct rows *rows)
{
    struct words skipped = {0};
    if (rows->first_data > 0) {
        add_count(&skipped, rows->first_data - 1, "title line");
        add_header(&skipped, &rows->items[rows->first_data - 1]);
    }
    add_count(&skipped, account->repeated_headers, "repeated header");
    add_count(&skipped, rows->comment_count, "comment line");
    if (account->has_index)
        words_add(&skipped, "the index column");
    add_count(&skipped, account->empty_columns, "empty column");

    struct text line = {0};
    add_shape(&line, account);
    text_add(&line, rows->first_data > 0 ? "" : ", with no header row");
    for (size_t i = 0; i < skipped.count; i++)
        text_addf(&line, "%s%s",
                  i == 0                  ? "; skipped "
                  : i + 1 < skipped.count ? ", "
                                          : " and ",
                  skipped.items[i]);
    const char *kept = intern(line.data);
    text_free(&line);
    words_free(&skipped);
    return kept;
}
