/* Cochlet for C99, and for C++ compilers older than C++20. The caller owns all memory.
 *
 *     static unsigned char memory[LIGHTS_SPOTTER_BYTES];
 *     cochlet_spotter* spotter;
 *     cochlet_open(&spotter, memory, sizeof memory, lights, sizeof lights, NULL);
 *     cochlet_push(spotter, samples, count, on_detection, NULL);
 *
 * Nothing needs closing. docs/api.md has the rules for threads and interrupts.
 */
#ifndef COCHLET_COCHLET_H
#define COCHLET_COCHLET_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Statuses and advice are ints, since the size of an enum depends on the compiler's flags. */
typedef int cochlet_status;
enum {
  COCHLET_OK,
  COCHLET_NOT_A_MODEL,
  COCHLET_NEWER_FORMAT,
  COCHLET_TRUNCATED,
  COCHLET_CORRUPTED,
  COCHLET_MALFORMED,
  COCHLET_MISALIGNED,
  COCHLET_OTHER_FEATURES,
  COCHLET_NO_ROOM,
  COCHLET_NO_SUCH_KEYWORD
};
const char* cochlet_describe(cochlet_status status);

/* Spotting */

typedef struct cochlet_spotter cochlet_spotter;

/* Enough memory, at any address. An exported header defines NAME_SPOTTER_BYTES with this. */
#define COCHLET_SPOTTER_BYTES(keywords, states, history_bytes) \
  (1856 + 48 * sizeof(void*) + COCHLET_SPARE_BYTES(keywords, states) + (history_bytes))
/* What to add to that for keywords that come later. */
#define COCHLET_SPARE_BYTES(keywords, states) (16 * (keywords) + 32 * (states))

typedef struct cochlet_spare {
  uint16_t keywords;
  uint16_t states; /* Of those keywords together. */
} cochlet_spare;

/* The memory for a model that is known only at run time, or 0 if it is no good. */
size_t cochlet_spotter_bytes(const void* model, size_t model_size, const cochlet_spare* spare);

/* `model` is aligned to 4 and outlives the spotter. `spare` may be NULL. On failure `*spotter` is
 * NULL, which no other function accepts. */
cochlet_status cochlet_open(cochlet_spotter** spotter, void* memory, size_t memory_size,
                            const void* model, size_t model_size, const cochlet_spare* spare);
/* The same with the integer front end, which gives the same bits on every machine. */
cochlet_status cochlet_open_integer(cochlet_spotter** spotter, void* memory, size_t memory_size,
                                    const void* model, size_t model_size,
                                    const cochlet_spare* spare);

typedef struct cochlet_detection {
  uint64_t start; /* In samples since the spotter was opened or reset. */
  uint64_t end;
  uint64_t detected_at;
  size_t keyword;
  const char* name;
  int32_t log_odds; /* A natural log, in steps of 1/256. */
} cochlet_detection;

typedef void (*cochlet_on_detection)(const cochlet_detection* detection, void* context);

/* Takes 16 kHz mono samples, in blocks of any size. */
void cochlet_push(cochlet_spotter* spotter, const int16_t* samples, size_t count,
                  cochlet_on_detection on_detection, void* context);
/* Reports a word that the end of the stream has left undecided. */
void cochlet_flush(cochlet_spotter* spotter, cochlet_on_detection on_detection, void* context);
/* Tells the spotter that `count` samples were lost here. */
void cochlet_skip(cochlet_spotter* spotter, uint64_t count);
void cochlet_reset(cochlet_spotter* spotter);
void cochlet_set_quiet_gate(cochlet_spotter* spotter, int on);
/* After `cochlet_open_integer`, the number that `cochlet info` prints. Resets the spotter. */
uint32_t cochlet_fingerprint(cochlet_spotter* spotter);

size_t cochlet_keyword_count(const cochlet_spotter* spotter);
/* NULL past the last keyword. */
const char* cochlet_keyword_name(const cochlet_spotter* spotter, size_t keyword);
cochlet_status cochlet_set_enabled(cochlet_spotter* spotter, size_t keyword, int enabled);
cochlet_status cochlet_set_threshold(cochlet_spotter* spotter, size_t keyword, int32_t log_odds);
/* Adds a keyword, or replaces the one of its name. `record` is aligned to 4 and is read in place.
 */
cochlet_status cochlet_add_keyword(cochlet_spotter* spotter, const void* record, size_t size);
cochlet_status cochlet_remove_keyword(cochlet_spotter* spotter, size_t keyword);

/* 32 and 48 kHz microphones */

typedef struct cochlet_decimator {
  uint64_t opaque[40];
} cochlet_decimator;

/* Returns 0 unless `hertz` is 16000, 32000 or 48000. */
int cochlet_decimator_init(cochlet_decimator* decimator, uint32_t hertz);
/* Overwrites the front of `samples` with 16 kHz ones, and returns how many. */
size_t cochlet_decimate(cochlet_decimator* decimator, int16_t* samples, size_t count);

#ifdef __cplusplus
}
#endif

#endif
