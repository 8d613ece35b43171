/* json_parts.h - what the JSON and SARIF writers share. Running out of memory ends the process as
 * any small allocation does, so that a document never silently lacks a part. */
#ifndef CUEMU_REPORT_JSON_PARTS_H
#define CUEMU_REPORT_JSON_PARTS_H

#include <jansson.h>

/* A byte that is no UTF-8 becomes U+FFFD. NULL gives NULL. */
json_t *json_part_text(const char *string);

/* Each takes the value. */
void json_part_set(json_t *object, const char *key, json_t *value);
void json_part_append(json_t *array, json_t *value);
char *json_part_dump(json_t *document);

/* Leaves the key out if the string is NULL. */
void json_part_set_text(json_t *object, const char *key, const char *string);

#endif
