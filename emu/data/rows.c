#include "data/rows.h"

#include "base/alloc.h"
#include "base/text.h"
#include "data/scalar.h"

#include <ctype.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>

#define BLANKS " \t"
#define DELIMITERS BLANKS ",;|\""
#define OPENERS "[{("
#define DIGITS "0123456789"

enum { LONGEST_NUMBER = 400 };

struct splitter {
    struct rows *rows;
    bool skips_dimensions; /* the next line is the shape that follows Octave's "# ndims:" */
    size_t variable_count;
    size_t column_groups; /* lines such as "Columns 1 through 7" */
};

bool rows_is_number(const char *text, size_t length)
{
    char copy[LONGEST_NUMBER];
    size_t kept = 0;
    for (size_t i = 0; i < length && length < sizeof copy; i++) {
        bool is_mark = i > 0 && strchr(".,'", text[i]);
        bool is_fortran = i > 0 && tolower((unsigned char)text[i]) == 'd';
        if (!is_mark)
            copy[kept++] = is_fortran ? 'e' : text[i];
    }
    copy[kept] = '\0';
    long double value;
    return scalar_parse(SCALAR_I64, copy, &value);
}

bool rows_is_missing(const char *text, size_t length)
{
    static const char *const words[] = {"NA",    "N/A",   "null",   "None",    "-",
                                        "--",    "?",     "<NA>",   "#N/A",    "#NULL!",
                                        "#NUM!", "#REF!", "#NAME?", "#DIV/0!", "#VALUE!"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strlen(words[i]) == length && strncasecmp(text, words[i], length) == 0)
            return true;
    return false;
}

bool rows_next_cell(const char **rest, char separator, struct cell *cell)
{
    if (!*rest)
        return false;
    const char *blanks = separator == '\t' ? " " : BLANKS;
    const char *start = *rest + strspn(*rest, blanks);
    if (separator == ' ' && !*start)
        return false;
    const char *closing = *start == '"' || *start == '\'' ? strchr(start + 1, *start) : NULL;
    const char *end = closing ? closing : start;
    end += separator == ' ' ? strcspn(end, BLANKS) : strcspn(end, (char[]){separator, '\0'});
    *rest = *end ? end + 1 : NULL;
    while (end > start && strchr(BLANKS, end[-1]))
        end--;
    *cell = (struct cell){.text = start, .is_quoted = closing && closing + 1 == end};
    if (cell->is_quoted) {
        cell->text += 1 + strspn(start + 1, BLANKS);
        end = closing;
        while (end > cell->text && strchr(BLANKS, end[-1]))
            end--;
    }
    cell->length = end - cell->text;
    return true;
}

struct cell rows_first_cell(const char *text, char separator)
{
    struct cell cell = {.text = ""};
    rows_next_cell(&text, separator, &cell);
    return cell;
}

size_t rows_count_cells(const char *text, char separator)
{
    size_t count = 0;
    for (struct cell cell; rows_next_cell(&text, separator, &cell);)
        count++;
    return count;
}

/* Spreadsheets and PowerShell write UTF-16, with a byte-order mark. */
static char *from_utf16(char *bytes, size_t *size)
{
    size_t room = *size * 2, left = room;
    char *decoded = alloc_zeroed(room + 1, 1), *end = decoded;
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    bool ok = (intptr_t)converter != -1;
    if (ok) {
        ok = iconv(converter, &bytes, size, &end, &left) != (size_t)-1;
        iconv_close(converter);
    }
    *size = room - left;
    if (!ok)
        free(decoded);
    return ok ? decoded : NULL;
}

/* Makes ASCII of the typographer's minus and spaces. One that stands between digits groups them. */
static void simplify(char *line)
{
    char *to = line;
    while (*to && (unsigned char)*to < 0x80)
        to++;
    for (const char *from = to; *from;) {
        if (text_starts_with(from, "\u2212")) {
            *to++ = '-';
            from += 3;
        } else if (text_starts_with(from, "\xef\xbc") && (from[2] & 0xe0) == 0x80) {
            *to++ = (char)(' ' + (from[2] & 0x1f)); /* full-width digits and punctuation */
            from += 3;
        } else if (text_starts_with(from, "\uFEFF")) {
            from += 3;
        } else if (text_starts_with(from, "\u00A0") || text_starts_with(from, "\u202F") ||
                   text_starts_with(from, "\u2009")) {
            from += text_starts_with(from, "\u00A0") ? 2 : 3;
            bool groups = to > line && isdigit((unsigned char)to[-1]) && strspn(from, DIGITS) == 3;
            *to++ = groups ? '\'' : ' ';
        } else {
            *to++ = *from++;
        }
    }
    *to = '\0';
}

static bool read_comment(struct splitter *splitter, char *text, size_t line, struct error *error)
{
    text += strspn(text, "#%/" BLANKS);
    *APPEND(splitter->rows->comments, splitter->rows->comment_count) = (struct row){text, line};
    if (text_starts_with(text, "decimal=.") || text_starts_with(text, "decimal=,"))
        splitter->rows->decimal_mark = text[strlen("decimal=")];
    if (text_starts_with(text, "ndims: "))
        splitter->skips_dimensions = true;
    if (!text_starts_with(text, "type: ") || line < 2 || splitter->variable_count == 0) {
        splitter->variable_count += text_starts_with(text, "name: ");
        return true;
    }
    if (splitter->variable_count > 1)
        return FAIL(error, "line %zu: a second variable begins; save one to a file, or use .mat",
                    line - 1);
    if (strstr(text, "range") || strstr(text, "sparse") || strstr(text, "diagonal") ||
        strstr(text, "permutation"))
        return FAIL(error,
                    "line %zu: Octave did not list every value of this %s; save it with "
                    "`save -ascii -double`",
                    line, text + strlen("type: "));
    return true;
}

static bool is_comment(const char *text)
{
    if (*text == '#')
        return !rows_is_missing(text, strcspn(text, DELIMITERS));
    return *text == '%' || text_starts_with(text, "//") || text_starts_with(text, "```");
}

static void trim(char *text)
{
    for (char *at = strpbrk(text, "#%/"); at; at = strpbrk(at + 1, "#%/")) {
        bool is_percentage = *at == '%' && strchr(",;|\"\t", at[1]);
        if (at > text && strchr(BLANKS, at[-1]) && is_comment(at) && !is_percentage) {
            *at = '\0';
            break;
        }
    }
    size_t length = strlen(text);
    while (length > 0 && strchr(" \x1a\f", text[length - 1]))
        text[--length] = '\0';
}

static bool read_scale(struct rows *rows, const char *text)
{
    if (!text_starts_with(text, "1.0e") || text[strlen(text) - 1] != '*')
        return false;
    long exponent = strtol(text + strlen("1.0e"), NULL, 10);
    rows->exponent = (int)(exponent % 10000);
    return true;
}

static bool add_line(struct splitter *splitter, char *text, size_t line, struct error *error)
{
    struct rows *rows = splitter->rows;
    simplify(text);
    char *start = text + strspn(text, BLANKS "\"");
    if (is_comment(start))
        return read_comment(splitter, start, line, error);
    trim(text);
    bool is_blank = text[strspn(text, DELIMITERS)] == '\0' && strcmp(text, ROWS_EMPTY_CELL) != 0;
    if (is_blank || read_scale(rows, start))
        return true;
    if (strncasecmp(start, "sep=", 4) == 0 && start[4] && strchr(",;|\t", start[4]))
        rows->separator = start[4];
    else if (splitter->skips_dimensions)
        splitter->skips_dimensions = false;
    else if ((text_starts_with(start, "Columns ") && isdigit((unsigned char)start[8]) &&
              (strstr(start, " through ") || strstr(start, " and "))) ||
             (splitter->column_groups > 0 && text_starts_with(start, "Column ")))
        splitter->column_groups++;
    else
        *APPEND(rows->items, rows->count) = (struct row){text, line};
    return true;
}

static bool is_all_numbers(const char *text)
{
    if (strcmp(text, ROWS_EMPTY_CELL) == 0)
        return false;
    for (text += strspn(text, DELIMITERS); *text; text += strspn(text, DELIMITERS)) {
        size_t length = strcspn(text, DELIMITERS);
        size_t quotes = length > 2 && text[0] == '\'';
        if (!rows_is_number(text + quotes, length - quotes))
            return false;
        text += length;
    }
    return true;
}

static size_t name_length(const char *text)
{
    size_t length = 0;
    while (isalpha((unsigned char)*text) &&
           (isalnum((unsigned char)text[length]) || text[length] == '.' || text[length] == '_'))
        length++;
    return length;
}

/* Where the brackets begin in "[1 2", "x = [" or "array([1,"; NULL in any other line. */
static char *find_list(char *text)
{
    size_t before = strcspn(text, "=(");
    char *start = text[before] == '=' ? text + before + 1 : text;
    start += strspn(start, BLANKS);
    size_t name = name_length(start);
    char *open = start + (start[name] == '(' && start[name + 1] == '[' ? name + 1 : 0);
    if (!*open || !strchr(OPENERS, *open))
        return NULL;
    /* An accountant's (5) is negative, and is left to be refused. */
    if (*open == '(' && (!strstr(open, ", ") || !strchr("),", open[strlen(open) - 1])))
        return NULL;
    const char *first = open + strspn(open, OPENERS BLANKS);
    bool has_numbers = !*first || *first == ']' || text_starts_with(first, "np.") ||
                       rows_is_number(first, strcspn(first, DELIMITERS ")]}"));
    return has_numbers ? open : NULL;
}

static void blank_list_syntax(char *text)
{
    while (*text) {
        size_t name = name_length(text), blank = strchr(OPENERS ")]},;", *text) ? 1 : 0;
        if (name > 0 && text[name] == '(')
            blank = name; /* np.float32(1.5) */
        if (name > 0 && text[name] == '=')
            blank = name + strcspn(text + name, ")"); /* dtype=float32 */
        memset(text, ' ', blank);
        text += blank ? blank : name ? name : 1;
    }
}

static void find_data(struct rows *rows)
{
    for (; rows->first_data < rows->count; rows->first_data++) {
        struct row *row = &rows->items[rows->first_data];
        char *list = find_list(row->text);
        if (list) {
            row->text = list;
            rows->is_free_form = true;
            for (size_t i = rows->first_data; i < rows->count; i++)
                blank_list_syntax(rows->items[i].text);
        }
        if (list || is_all_numbers(row->text))
            return;
    }
}

bool rows_has_number(const char *text, char separator)
{
    for (struct cell cell; rows_next_cell(&text, separator, &cell);)
        if (rows_is_number(cell.text, cell.length))
            return true;
    return false;
}

/* A spreadsheet pads a title with empty cells. */
static bool is_padded_title(const char *text, char separator)
{
    struct cell cell;
    if (!rows_next_cell(&text, separator, &cell) || cell.length == 0)
        return false;
    while (rows_next_cell(&text, separator, &cell))
        if (cell.length > 0)
            return false;
    return true;
}

/* The first that divides the last two rows alike, and leaves a number in a cell of its own. */
static char separator_among_words(const struct rows *rows)
{
    const char *last = rows->items[rows->count - 1].text;
    const char *before = rows->items[rows->count - 2].text;
    for (const char *separator = "\t;|, "; *separator; separator++) {
        size_t cells = rows_count_cells(last, *separator);
        if (cells > 1 && cells == rows_count_cells(before, *separator) &&
            (rows_has_number(last, *separator) || rows_has_number(before, *separator)))
            return *separator;
    }
    return 0;
}

bool rows_find_data_among_words(struct rows *rows)
{
    const char separator = rows->count < 2 ? 0 : rows->separator ?: separator_among_words(rows);
    if (!separator)
        return false;
    const size_t cells = rows_count_cells(rows->items[rows->count - 1].text, separator);
    for (size_t i = 0; i + 1 < rows->count; i++) {
        const char *text = rows->items[i].text;
        if (rows_count_cells(text, separator) == cells && !is_padded_title(text, separator)) {
            rows->first_data = i + !rows_has_number(text, separator);
            rows->separator = separator;
            return true;
        }
    }
    return false;
}

bool rows_split(char *bytes, size_t size, struct rows *rows, struct error *error)
{
    *rows = (struct rows){0};
    if (text_starts_with(bytes, "\xff\xfe") || text_starts_with(bytes, "\xfe\xff"))
        bytes = rows->decoded = from_utf16(bytes, &size);
    if (!bytes || strlen(bytes) != size)
        return FAIL(error, "it is not text; save it as UTF-8, or name it for its format "
                           "(.npy, .mat, or .bin for raw bytes)");
    struct splitter splitter = {.rows = rows};
    for (size_t line = 1; *bytes; line++) {
        char *end = bytes + strcspn(bytes, "\r\n");
        char *next = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
        *end = '\0';
        if (!add_line(&splitter, bytes, line, error))
            return false;
        bytes = next;
    }
    find_data(rows);
    if (splitter.column_groups == 0)
        return true;
    rows->is_free_form = true;
    return rows->count - rows->first_data <= splitter.column_groups ||
           FAIL(error,
                "line %zu: a matrix shown in groups of columns is out of order; write it with "
                "writematrix or `save -ascii -double`",
                rows->items[rows->first_data].line);
}

void rows_free(struct rows *rows)
{
    free(rows->items);
    free(rows->comments);
    free(rows->decoded);
    *rows = (struct rows){0};
}
