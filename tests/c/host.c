// A host in C. It lists each library that it is given, and calls some functions of examples/tour in the first.

#include <dlfcn.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "udf.h"

static void print_report(UdfError *error, int64_t row, const char *message) {
  (void)error;
  printf("row %" PRId64 ": %s\n", row, message);
}

static UdfError error = {.size = sizeof error, .report = print_report};

static void must(UdfStatus status) {
  if (status != UDF_OK) exit(1);
}

static const UdfLibrary *load(const char *path) {
  void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  uint32_t (*version)(void) = handle ? dlsym(handle, "udf_abi_version") : NULL;
  UdfStatus (*entry)(const UdfLibrary **, UdfError *) = handle ? dlsym(handle, "udf_library") : NULL;
  if (!version || !entry || version() != UDF_ABI_VERSION) {
    fprintf(stderr, "%s is not a udf library of ABI version %d\n", path, UDF_ABI_VERSION);
    exit(1);
  }
  const UdfLibrary *library;
  must(entry(&library, &error));
  return library;
}

// Binds an overload to one row argument and perhaps a constant, which are of exactly its types.
static UdfStatus bind(const UdfLibrary *library, const char *name, const char *signature, const char *type,
                      const struct ArrowArray *constant, UdfKernel *kernel) {
  UdfArgument arguments[] = {{.size = sizeof(UdfArgument), .type_name = type},
                             {.size = sizeof(UdfArgument), .type_name = type, .value = constant}};
  UdfContract contract = {.size = sizeof contract, .arguments = arguments, .argument_count = constant ? 2 : 1};
  *kernel = (UdfKernel){.size = sizeof *kernel};
  for (size_t i = 0; i < library->function_count; i++) {
    const UdfFunction *function = UDF_AT(UdfFunction, library->functions, i);
    for (size_t j = 0; j < function->overload_count; j++) {
      const UdfOverload *overload = UDF_AT(UdfOverload, function->overloads, j);
      if (!strcmp(function->name, name) && !strcmp(overload->signature, signature)) {
        return overload->bind(overload->data, &contract, kernel, &error);
      }
    }
  }
  return UDF_FAILED;
}

static void release(struct ArrowArray *array) {
  if (array->release) array->release(array);
}

static void free_buffers(struct ArrowArray *array) {
  free(array->buffers);
  array->release = NULL;
}

// An array over memory that outlives it: numbers, or offsets and text.
static struct ArrowArray array_of(size_t rows, const void *values, const char *text) {
  const void **buffers = calloc(3, sizeof *buffers);
  if (!buffers) exit(1);
  buffers[1] = values;
  buffers[2] = text;
  return (struct ArrowArray){.length = rows, .n_buffers = text ? 3 : 2, .buffers = buffers, .release = free_buffers};
}

#define BATCH(batch, input)                                    \
  UdfColumn column = {.size = sizeof column, .array = &input}; \
  UdfBatch batch = {.size = sizeof batch, .rows = input.length, .columns = &column, .column_count = 1}

#define VALUES(Type, array) ((const Type *)(array).buffers[1] + (array).offset)

static void square(const UdfLibrary *library, int32_t last) {
  UdfKernel kernel;
  must(bind(library, "square", "int", "int", NULL, &kernel));
  int32_t values[] = {3, INT32_MAX, last};
  struct ArrowArray input = array_of(3, values, NULL), result = {0};
  BATCH(batch, input);
  batch.live = &(uint8_t){5};
  UdfStatus status = kernel.call(kernel.context, &batch, &result, &error);
  printf("%s status %d\n", kernel.output, status);
  release(&input);
  kernel.destroy(kernel.context);
  if (status == UDF_OK) printf("%d %d\n", VALUES(int32_t, result)[0], VALUES(int32_t, result)[2]);
  release(&result);
}

static void refusals(const UdfLibrary *library) {
  UdfKernel kernel;
  printf("uncast status %d\n", bind(library, "square", "long", "int", NULL, &kernel));
  int32_t offsets[] = {0, 1};
  struct ArrowArray pattern = array_of(1, offsets, "(");
  printf("bad pattern status %d\n", bind(library, "matches", "chararray,chararray", "chararray", &pattern, &kernel));
  release(&pattern);
}

static void mean(const UdfLibrary *library) {
  UdfKernel kernel;
  must(bind(library, "mean", "double", "double", NULL, &kernel));
  const UdfAggregate *methods = kernel.aggregate;
  double values[] = {1, 2, 3, 10};
  struct ArrowArray input = array_of(4, values, NULL), partials = {0}, result = {0};
  BATCH(batch, input);
  size_t numbers[] = {0, 0, 0, 1};
  UdfGroups each = {.size = sizeof each, .count = 4, .each = numbers};
  UdfGroups all = {.size = sizeof all, .count = 3, .step = 1};
  UdfGroups into_first = {.size = sizeof into_first, .count = 3}, first = {.size = sizeof first, .count = 1};
  void *parts, *whole;
  must(methods->create(kernel.context, &parts, &error));
  must(methods->create(kernel.context, &whole, &error));
  must(methods->resize(parts, 3, &error));
  must(methods->resize(whole, 1, &error));
  must(methods->update(parts, &batch, &each, &error));
  must(methods->partials(parts, &all, &partials, &error));
  must(methods->merge(whole, &partials, &into_first, &error));
  must(methods->finish(whole, &first, &result, &error));
  printf("%s through %s is %g\n", kernel.output, kernel.partial, *VALUES(double, result));
  release(&input);
  release(&partials);
  release(&result);
  methods->destroy(parts);
  methods->destroy(whole);
  kernel.destroy(kernel.context);
}

static void words(const UdfLibrary *library) {
  UdfKernel kernel;
  must(bind(library, "words", "chararray", "chararray", NULL, &kernel));
  int32_t offsets[] = {0, 3, 3, 4};
  struct ArrowArray input = array_of(3, offsets, "a bc");
  BATCH(batch, input);
  void *stream;
  must(kernel.table->open(kernel.context, &batch, &stream, &error));
  release(&input);
  for (;;) {
    struct ArrowArray chunk = {0};
    const size_t *source_rows;
    must(kernel.table->next(stream, 2, &chunk, &source_rows, &error));
    if (!chunk.release) break;
    const int32_t *ends = VALUES(int32_t, chunk);
    for (int64_t i = 0; i < chunk.length; i++) {
      printf("%.*s from row %zu\n", ends[i + 1] - ends[i], (const char *)chunk.buffers[2] + ends[i], source_rows[i]);
    }
    release(&chunk);
  }
  kernel.table->close(stream);
  kernel.destroy(kernel.context);
}

#ifdef UDF_NULL  // The first header has no row entries.
static void keep(UdfResult *result, const UdfValue *value) {
  ((UdfValue *)result->data)->integer = value->integer;
  ((UdfValue *)result->data)->real = value->real;
}

static void rows(const UdfLibrary *library) {
  UdfKernel kernel;
  UdfValue argument = {.size = sizeof argument, .integer = -7}, kept;
  UdfResult result = {.size = sizeof result, .give = keep, .data = &kept};
  must(bind(library, "square", "int", "int", NULL, &kernel));
  must(kernel.call_row(kernel.context, &argument, 1, &result, &error));
  printf("one row gives %" PRId64 "\n", kept.integer);
  kernel.destroy(kernel.context);

  void *states;
  must(bind(library, "mean", "double", "double", NULL, &kernel));
  must(kernel.aggregate->create(kernel.context, &states, &error));
  must(kernel.aggregate->resize(states, 1, &error));
  for (argument.real = 1; argument.real <= 2; argument.real++) {
    must(kernel.aggregate->update_row(states, &argument, 1, 0, &error));
  }
  must(kernel.aggregate->finish_row(states, 0, &result, &error));
  printf("two rows give %g\n", kept.real);
  kernel.aggregate->destroy(states);
  kernel.destroy(kernel.context);
}
#endif

int main(int count, char **paths) {
  if (count < 2) return fprintf(stderr, "usage: host TOUR_LIBRARY [LIBRARY]...\n"), 2;
  for (int number = 1; number < count; number++) {
    const UdfLibrary *library = load(paths[number]);
    for (size_t i = 0; i < library->function_count; i++) {
      const UdfFunction *function = UDF_AT(UdfFunction, library->functions, i);
      printf("library %d has %s.%s\n", number, function->namespace_name, function->name);
    }
  }
  const UdfLibrary *tour = load(paths[1]);
  square(tour, -4);
  square(tour, 50000);
  refusals(tour);
  mean(tour);
  words(tour);
#ifdef UDF_NULL
  rows(tour);
#endif
  return 0;
}
