/* file.h - arrays in data files: .npy, .csv, .tsv, .txt, .mat and raw .bin, told by their names.
 *
 * A .mat path may end in ":variable", and that of a text file to be read in ":column" (choice.h).
 * A path that names a file as it stands is never split.
 */
#ifndef CUEMU_DATA_FILE_H
#define CUEMU_DATA_FILE_H

#include "data/array.h"

/* Reads the file's numbers as elements of this layout, and fails rather than lose a value.
 * With a NULL layout the file's own type is kept: text gives 64-bit integers if it has nothing
 * else and doubles otherwise, and .bin gives bytes. */
bool data_load(const char *path, const struct layout *layout, struct array *array,
               struct error *error);

/* Has data_load tell what it read of each text file, and of any other that it did not read whole.
 */
typedef void data_note_handler(const char *path, const char *note);
void data_on_note(data_note_handler *handler);

/* Replaces the file in one step, so that a failure leaves the old one whole. `name` is what the
 * array is called in formats that name it. Values that were never written are saved as they lie. */
bool data_save(const char *path, const char *name, const struct array *array, struct error *error);

/* As data_save for a .npy file, which also records the values that were never written, in a
 * second array that NumPy passes over and data_load reads. */
bool data_save_snapshot(const char *path, const struct array *array, struct error *error);

/* Whether data_save could write here, as far as can be told beforehand. */
bool data_check_destination(const char *path, struct error *error);

/* Whether the path names one of the formats, and no column. */
bool data_has_format(const char *path);

/* Whether its file exists, and whether that says what type its numbers have. */
bool data_exists(const char *path);
bool data_has_own_type(const char *path);

#endif
