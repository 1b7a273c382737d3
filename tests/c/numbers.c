// A library in C. `scale(x, factor)` has a method for each numeric type, and keeps its factor in its own context.
// `tally(x)` is an aggregate, and `repeat(x)` is a table function that gives x, x times.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "udf.h"

static UdfStatus fail(UdfError *error, UdfStatus status, int64_t row, const char *message) {
  error->report(error, row, message);
  return status;
}

static UdfStatus no_memory(UdfError *error) { return fail(error, UDF_FAILED, UDF_NO_ROW, "out of memory"); }

static int is_live(const UdfBatch *batch, size_t row) { return !batch->live || batch->live[row / 8] >> row % 8 & 1; }

#define VALUES(Type, array) ((const Type *)(array)->buffers[1] + (array)->offset)

static void release_numbers(struct ArrowArray *array) {
  free(array->private_data);
  array->release = NULL;
}

// Makes `result` an array of zeros with no nulls, and returns its values.
static void *new_numbers(struct ArrowArray *result, size_t rows, size_t width) {
  const void **buffers = calloc(1, 2 * sizeof(void *) + rows * width);
  if (!buffers) return NULL;
  buffers[1] = buffers + 2;
  *result = (struct ArrowArray){
      .length = rows, .n_buffers = 2, .buffers = buffers, .release = release_numbers, .private_data = buffers};
  return buffers + 2;
}

// scale

typedef struct {
  int64_t factor;
} Scale;

#define SCALE_METHOD(name, Type, overflows)                                                                 \
  static UdfStatus name(void *context, const UdfBatch *batch, struct ArrowArray *result, UdfError *error) { \
    int64_t factor = ((const Scale *)context)->factor;                                                      \
    const Type *x = VALUES(Type, batch->columns->array);                                                    \
    Type *y = new_numbers(result, batch->rows, sizeof(Type));                                               \
    if (!y) return no_memory(error);                                                                        \
    for (size_t row = 0; row < batch->rows; row++) {                                                        \
      if (is_live(batch, row) && overflows(x[row], factor, &y[row])) {                                      \
        result->release(result);                                                                            \
        return fail(error, UDF_BAD_ROW, row, "the product does not fit");                                   \
      }                                                                                                     \
    }                                                                                                       \
    return UDF_OK;                                                                                          \
  }

#define NEVER_OVERFLOWS(x, factor, y) (*(y) = (x) * (factor), 0)

SCALE_METHOD(scale_int, int32_t, __builtin_mul_overflow)
SCALE_METHOD(scale_long, int64_t, __builtin_mul_overflow)
SCALE_METHOD(scale_float, float, NEVER_OVERFLOWS)
SCALE_METHOD(scale_double, double, NEVER_OVERFLOWS)

#ifdef UDF_NULL  // The first header has no row entries.
static UdfStatus scale_long_row(void *context, const UdfValue *arguments, size_t count, UdfResult *result,
                                UdfError *error) {
  (void)count;
  UdfValue product = {.size = sizeof product};
  if (__builtin_mul_overflow(arguments->integer, ((const Scale *)context)->factor, &product.integer)) {
    return fail(error, UDF_BAD_ROW, UDF_NO_ROW, "this row's product is too large");
  }
  result->give(result, &product);
  return UDF_OK;
}
#endif

static UdfStatus bind_scale(const void *data, const UdfContract *contract, UdfKernel *kernel, UdfError *error) {
  (void)data;
  const char *type = UDF_AT(UdfArgument, contract->arguments, 0)->type_name;
  const struct ArrowArray *factor = UDF_AT(UdfArgument, contract->arguments, 1)->value;
  kernel->call = !strcmp(type, "int")      ? scale_int
                 : !strcmp(type, "long")   ? scale_long
                 : !strcmp(type, "float")  ? scale_float
                 : !strcmp(type, "double") ? scale_double
                                           : NULL;
  if (!kernel->call) {
    char message[200];
    snprintf(message, sizeof message, "it takes an int, long, float or double, not %s", type);
    return fail(error, UDF_REFUSED, UDF_NO_ROW, message);
  }
  Scale *scale = malloc(sizeof *scale);
  if (!scale) return no_memory(error);
  scale->factor = *VALUES(int64_t, factor);
  kernel->output = type;
  kernel->context = scale;
#ifdef UDF_NULL
  if (kernel->call == scale_long && UDF_HAS(UdfKernel, kernel, call_row)) kernel->call_row = scale_long_row;
#endif
  kernel->destroy = free;
  return UDF_OK;
}

// A host may plan before it knows the factor, and the result's type does not depend on that.
static UdfStatus plan_scale(const void *data, const UdfContract *contract, UdfKernel *kernel, UdfError *error) {
  (void)data, (void)error;
  kernel->output = contract->arguments->type_name;
  return UDF_OK;
}

// tally

typedef struct {
  int64_t *counts;
  size_t groups;
} Tally;

static size_t group_at(const UdfGroups *groups, size_t i) {
  return groups->each ? groups->each[i] : groups->first + i * groups->step;
}

static UdfStatus tally_create(void *context, void **states, UdfError *error) {
  (void)context;
  *states = calloc(1, sizeof(Tally));
  return *states ? UDF_OK : no_memory(error);
}

static void tally_destroy(void *states) {
  free(((Tally *)states)->counts);
  free(states);
}

static UdfStatus tally_resize(void *states, size_t count, UdfError *error) {
  Tally *tally = states;
  int64_t *counts = realloc(tally->counts, (count + 1) * sizeof *counts);
  if (!counts) return no_memory(error);
  for (size_t group = tally->groups; group < count; group++) counts[group] = 0;
  *tally = (Tally){counts, count};
  return UDF_OK;
}

static UdfStatus tally_discard(void *states, size_t count, UdfError *error) {
  (void)error;
  Tally *tally = states;
  tally->groups -= count;
  for (size_t group = 0; group < tally->groups; group++) tally->counts[group] = tally->counts[group + count];
  return UDF_OK;
}

static UdfStatus tally_reset(void *states, size_t group, UdfError *error) {
  (void)error;
  ((Tally *)states)->counts[group] = 0;
  return UDF_OK;
}

static UdfStatus tally_update(void *states, const UdfBatch *batch, const UdfGroups *groups, UdfError *error) {
  (void)error;
  for (size_t row = 0; row < batch->rows; row++) ((Tally *)states)->counts[group_at(groups, row)] += is_live(batch, row);
  return UDF_OK;
}

static UdfStatus tally_merge(void *states, struct ArrowArray *partials, const UdfGroups *groups, UdfError *error) {
  if (partials->null_count > 0) return fail(error, UDF_FAILED, UDF_NO_ROW, "a partial state is null");
  for (size_t i = 0; i < groups->count; i++) ((Tally *)states)->counts[group_at(groups, i)] += VALUES(int64_t, partials)[i];
  return UDF_OK;
}

static UdfStatus tally_read(void *states, const UdfGroups *groups, struct ArrowArray *result, UdfError *error) {
  int64_t *counts = new_numbers(result, groups->count, sizeof *counts);
  if (!counts) return no_memory(error);
  for (size_t i = 0; i < groups->count; i++) counts[i] = ((Tally *)states)->counts[group_at(groups, i)];
  return UDF_OK;
}

static UdfStatus tally_memory(void *states, size_t *bytes, UdfError *error) {
  (void)error;
  *bytes = ((Tally *)states)->groups * sizeof(int64_t);
  return UDF_OK;
}

static UdfStatus bind_tally(const void *data, const UdfContract *contract, UdfKernel *kernel, UdfError *error) {
  (void)data, (void)contract, (void)error;
  static const UdfAggregate methods = {
      .size = sizeof methods,
      .create = tally_create,
      .destroy = tally_destroy,
      .resize = tally_resize,
      .discard = tally_discard,
      .reset = tally_reset,
      .update = tally_update,
      .merge = tally_merge,
      .partials = tally_read,
      .finish = tally_read,
      .memory = tally_memory,
  };
  kernel->output = "long";
  kernel->partial = "rows:long";
  kernel->aggregate = &methods;
  return UDF_OK;
}

// repeat

enum { CHUNK = 1024 };

typedef struct {
  size_t rows, row, source_rows[CHUNK];
  int64_t given, times[];
} Repeat;

static UdfStatus repeat_open(void *context, const UdfBatch *batch, void **stream, UdfError *error) {
  (void)context;
  Repeat *repeat = calloc(1, sizeof *repeat + batch->rows * sizeof(int64_t));
  if (!repeat) return no_memory(error);
  repeat->rows = batch->rows;
  for (size_t row = 0; row < batch->rows; row++) {
    if (is_live(batch, row)) repeat->times[row] = VALUES(int64_t, batch->columns->array)[row];
  }
  *stream = repeat;
  return UDF_OK;
}

static UdfStatus repeat_next(void *stream, size_t most, struct ArrowArray *result, const size_t **source_rows,
                             UdfError *error) {
  Repeat *repeat = stream;
  size_t count = 0;
  while (count < most && count < CHUNK && repeat->row < repeat->rows) {
    if (repeat->given++ < repeat->times[repeat->row]) {
      repeat->source_rows[count++] = repeat->row;
    } else {
      repeat->row++;
      repeat->given = 0;
    }
  }
  if (count == 0) return UDF_OK;
  int64_t *values = new_numbers(result, count, sizeof *values);
  if (!values) return no_memory(error);
  for (size_t i = 0; i < count; i++) values[i] = repeat->times[repeat->source_rows[i]];
  *source_rows = repeat->source_rows;
  return UDF_OK;
}

static UdfStatus bind_repeat(const void *data, const UdfContract *contract, UdfKernel *kernel, UdfError *error) {
  (void)data, (void)contract, (void)error;
  static const UdfTable methods = {.size = sizeof methods, .open = repeat_open, .next = repeat_next, .close = free};
  kernel->output = "x:long";
  kernel->table = &methods;
  return UDF_OK;
}

// The listing

static const UdfParameter parameters[] = {
    {.size = sizeof(UdfParameter), .name = "x", .flags = UDF_STRICT},
    {.size = sizeof(UdfParameter), .name = "factor", .flags = UDF_STRICT},
};

#define STRICT(count) .size = sizeof(UdfOverload), .parameters = parameters, .parameter_count = count

static const UdfOverload scale = {STRICT(2), .signature = "any,long", .constant_count = 1, .bind = bind_scale,
                                  .plan = plan_scale, .docs = "A number times a constant, in the number's own type."};
static const UdfOverload tally = {STRICT(1), .signature = "any", .bind = bind_tally};
static const UdfOverload repeat = {STRICT(1), .signature = "long", .bind = bind_repeat};

#define ONE_OVERLOAD .size = sizeof(UdfFunction), .namespace_name = "numbers", .overload_count = 1

static const UdfFunction functions[] = {
    {ONE_OVERLOAD, .name = "scale", .kind = UDF_SCALAR, .overloads = &scale},
    {ONE_OVERLOAD, .name = "tally", .kind = UDF_AGGREGATE, .overloads = &tally},
    {ONE_OVERLOAD, .name = "repeat", .kind = UDF_TABLE, .overloads = &repeat},
};

uint32_t udf_abi_version(void) { return UDF_ABI_VERSION; }

UdfStatus udf_library(const UdfLibrary **library, UdfError *error) {
  (void)error;
  static const UdfLibrary listing = {.size = sizeof listing, .functions = functions, .function_count = 3};
  *library = &listing;
  return UDF_OK;
}
