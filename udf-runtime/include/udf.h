// The C ABI of udf. This file is generated from udf-runtime/src/abi; do not edit it.
//
// A library exports udf_abi_version and udf_library. A host lists its functions, picks an overload, and passes a
// contract to that overload's factory, which rejects it or completes it with schemas, a context and methods.
//
// TYPES
// Types, schemas and signatures are UTF-8 text in udf's grammar. Values are arrays of the Arrow C Data Interface. An
// array is "plain" when it has the one Arrow format of its type:
//   boolean b   tinyint c   smallint s   int i   long l   utinyint C   usmallint S   uint I   ulong L   null n
//   float f   double g   biginteger d:38,0   bigdecimal(p,s) d:p,s   chararray u   bytearray z   date tdD
//   time, datetime and duration tt*, ts* and tD* in their own unit and zone
//   tuple +s   bag +l, of its one field or else of a struct   map +m, with u keys or those that its type names
//   interval tin   enum u   float[] +l   float[n] +w:n, and likewise for other numbers
//   uuid w:16 and json u, which are the storage of Arrow's canonical extension types arrow.uuid and arrow.json
// Any array may have an offset, and may hold anything under its nulls.
//
// OWNERSHIP
// - All that udf_library gives belongs to the library, and stays valid and unchanged while it is loaded.
// - All that a host passes is lent for that call only. The exception is an array behind a pointer that is not const:
//   the library may move it, by copying the struct and setting the original's `release` to NULL, and then releases it
//   itself. So a result can share an argument's buffers.
// - A `result` comes with `release` NULL. After success the host owns the array in it, which may outlive its context.
// - A call that fails leaves nothing for the host to free. It should report a message first. States may hold any
//   values afterwards, but can still be destroyed.
// - After a factory succeeds, the host calls the kernel's `destroy` once, after it has destroyed that context's states
//   and closed its streams. The kernel's method tables live until then. Its two schemas live until then too, unless
//   they are the contract's own strings.
// - Each side frees only what it allocated. A host must not unload a library while it holds one of its arrays, and
//   must never unload one written in Rust.
// - Nothing may unwind or longjmp across a call.
//
// THREADS
// - Any threads may call udf_library and factories at once.
// - Any threads may use one context at once, so it must be read-only or lock itself.
// - One thread at a time uses a `states` or a stream, but not always the same thread.
// - Any thread may destroy a context or release an array.
// - `report` is called only on the thread of the call that was given it, before that call returns.
//
// GROWTH
// - Every struct starts with `size`, which its maker sets to its sizeof. Later headers add fields only at the end.
// - A field past `size` counts as zero, which always means what it did before that field existed. Test with UDF_HAS
//   before you read or write a field that is newer than ABI version 1's first header.
// - Step through the other side's arrays of structs with UDF_AT, never with [].
// - Set the fields and flags that you do not use to zero, and ignore flags that you do not know.

#ifndef UDF_H
#define UDF_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifndef ARROW_C_DATA_INTERFACE
#define ARROW_C_DATA_INTERFACE

#define ARROW_FLAG_DICTIONARY_ORDERED 1
#define ARROW_FLAG_NULLABLE 2
#define ARROW_FLAG_MAP_KEYS_SORTED 4

struct ArrowSchema {
  const char *format, *name, *metadata;
  int64_t flags, n_children;
  struct ArrowSchema **children, *dictionary;
  void (*release)(struct ArrowSchema *);
  void *private_data;
};

struct ArrowArray {
  int64_t length, null_count, offset, n_buffers, n_children;
  const void **buffers;
  struct ArrowArray **children, *dictionary;
  void (*release)(struct ArrowArray *);
  void *private_data;
};

#endif

// Element `i` of an array of `Type`, whichever header its maker was built with.
#define UDF_AT(Type, array, i) ((const Type *)((const char *)(array) + (size_t)(i) * (array)->size))

// Whether the maker of a struct knew of `field`.
#define UDF_HAS(Type, pointer, field) ((pointer)->size > offsetof(Type, field))

#ifdef _WIN32
#define UDF_EXPORT __declspec(dllexport)
#else
#define UDF_EXPORT __attribute__((visibility("default")))
#endif

// Changes only when an old library would be misread. New fields and flags do not change it.
#define UDF_ABI_VERSION 1

// In place of a row's number, when no one row is at fault.
#define UDF_NO_ROW -1

// For UdfContract.flags and UdfKernel.flags: the host accepts, or the kernel gives, "vu" for a scalar's chararray
// results in place of "u". A kernel may set it only if the contract has it.
#define UDF_TEXT_VIEWS 1

// For UdfKernel.flags: the kernel takes constant columns and every Arrow encoding. Without it, each column is plain
// and has a value for each row.
#define UDF_ANY_ENCODING 2

// For UdfKernel.flags: the kernel checks group numbers itself and makes only valid arrays, so the host need not
// check either.
#define UDF_SELF_CHECKING 4

// For UdfColumn.flags: the array has one or more equal values, which stand for every row.
#define UDF_CONSTANT 1

// For UdfBatch.flags: a `try_` call. The kernel may give null for a bad row. If it returns UDF_BAD_ROW instead, the
// host calls it again on parts of the batch, until each bad row is alone.
#define UDF_TRY 1

// For UdfValue.flags: the value is null.
#define UDF_NULL 1

// For UdfParameter.flags: a null here gives null, or skips the row, without reaching the function.
#define UDF_STRICT 1

// For UdfOverload.flags: equal arguments may give different results.
#define UDF_VOLATILE 1

// For UdfOverload.flags: no lossy widening and no parsing of arguments.
#define UDF_EXACT 2

// For UdfOverload.flags: null is among its results, so a host that cannot bind an aggregate of no rows may give null.
#define UDF_OPTIONAL 4

// For UdfOverload.flags: the host's messages leave its arguments out.
#define UDF_SECRET 8

// For UdfOverload.flags: it is harmless whoever calls it, so a schema that is not trusted may.
#define UDF_INNOCUOUS 16

// For UdfOverload.flags: a host may offer the aggregate's partial state for users to store.
#define UDF_STORABLE 32

// For UdfOverload.flags: an ordered aggregate cannot merge. Its `merge` is given only a group in its starting state and
// one partial state, to restore it, and its `combine` is not called.
#define UDF_LACKS_MERGE 64

// For UdfOverload.flags: a tester passes over it.
#define UDF_UNCHECKED 128

// For UdfOverload.flags: it follows from another overload's defaults, kind or flags, as `_by` and `_state` do. A host
// may use it as any other, or pass over it and make its own.
#define UDF_DERIVED 256

// What every call that can fail returns. A value that is not listed here counts as UDF_FAILED.
typedef int32_t UdfStatus;

// What a function makes of its rows. A host passes over a function of a kind that it does not know.
typedef uint32_t UdfKind;

// A type, and perhaps one value of it.
typedef struct UdfArgument {
  size_t size;
  // Such as "long" or "bigdecimal(10,2)", in its canonical spelling.
  const char *type_name;
  // A plain array of one value, only lent; or NULL if the value is not known.
  const struct ArrowArray *value;
} UdfArgument;

// One parameter of a signature.
typedef struct UdfParameter {
  size_t size;
  // Optional.
  const char *name;
  uint64_t flags;
  // Optional, and newer than the first header: what the host passes when a call leaves the argument out.
  const struct UdfArgument *default_value;
} UdfParameter;

// One call of a function, as the host planned it.
typedef struct UdfContract {
  size_t size;
  uint64_t flags;
  // The row arguments, then the constants. The host has already cast each to its parameter's type, and has filled in
  // what that leaves open. Constants have values; a row argument has one if it is the same in every row.
  const struct UdfArgument *arguments;
  size_t argument_count;
  // Optional, and newer than the first header: whether the host wants the query of the calling thread to stop. A
  // kernel that waits may ask during any of its methods, on the thread that called it.
  bool (*is_interrupted)(void);
} UdfContract;

// One row argument for a batch.
typedef struct UdfColumn {
  size_t size;
  // The kernel may move this array, to keep it. The host releases it after the call if it is still there.
  struct ArrowArray *array;
  // The array's Arrow type, or NULL if it is plain. Always NULL without UDF_ANY_ENCODING.
  const struct ArrowSchema *schema;
  uint64_t flags;
} UdfColumn;

// The row arguments for some rows.
typedef struct UdfBatch {
  size_t size;
  uint64_t flags;
  size_t rows;
  // A bit for each row to work on, least significant first, or NULL for all. The host clears the bits of rows that
  // are filtered out or have a null for a strict parameter. Such rows may hold anything and must not fail.
  const uint8_t *live;
  const struct UdfColumn *columns;
  size_t column_count;
} UdfBatch;

// Where a library says why a call failed. The host makes it.
typedef struct UdfError {
  size_t size;
  // Copies the message. It gives only the cause: the host adds the function's name and the row's arguments.
  void (*report)(struct UdfError *error, int64_t row, const char *message);
  // The host's own.
  void *data;
} UdfError;

// Group numbers. The one at position i is `each ? each[i] : first + i * step`.
typedef struct UdfGroups {
  size_t size;
  size_t count;
  const size_t *each;
  size_t first;
  // 0 or 1.
  size_t step;
} UdfGroups;

// Changes states by a batch. `groups` has a number for each row.
typedef UdfStatus (*UdfFold)(void *states,
                             const struct UdfBatch *batch,
                             const struct UdfGroups *groups,
                             struct UdfError *error);

// Makes a plain array with a value for each of the groups.
typedef UdfStatus (*UdfRead)(void *states,
                             const struct UdfGroups *groups,
                             struct ArrowArray *result,
                             struct UdfError *error);

// One value, for the row entries. The contract or the output says its type, and so which fields hold it.
typedef struct UdfValue {
  size_t size;
  uint64_t flags;
  // A boolean as 0 or 1; an integer, with a ulong as its bits; the low half of a biginteger or of a bigdecimal's
  // digits; a date's days since 1970; a time, datetime or duration in its type's unit, as in Arrow; an
  // interval's nanoseconds.
  int64_t integer;
  // The high half of a biginteger or a bigdecimal; an interval's months in the low 32 bits and its days in the high.
  int64_t high;
  // A float or a double.
  double real;
  // The bytes of a chararray or a bytearray, with no NUL after them. Or else UdfValues: a tuple's fields, a bag's
  // elements (each its one field or else a tuple), or a map's keys and values by turns.
  // A uuid is 16 bytes, and json and an enum are text. A vector is a bag, and a map whose keys are not text is a
  // bag of tuples of a key and a value.
  const void *data;
  // How many bytes or UdfValues that is.
  size_t count;
} UdfValue;

// Changes one group by one row, which has no null for a strict parameter.
typedef UdfStatus (*UdfFoldRow)(void *states,
                                const struct UdfValue *arguments,
                                size_t argument_count,
                                size_t group,
                                struct UdfError *error);

// Where a row entry puts its result. The host makes it.
typedef struct UdfResult {
  size_t size;
  // Copies the value. A row entry that succeeds has called this once, on its own thread.
  void (*give)(struct UdfResult *result, const struct UdfValue *value);
  // The host's own.
  void *data;
} UdfResult;

// The methods of an aggregate. A `states` holds groups numbered from zero. Rows and partials arrive in any order,
// unless it is a UDF_ORDERED_AGGREGATE.
typedef struct UdfAggregate {
  size_t size;
  // Makes states with no groups.
  UdfStatus (*create)(void *context, void **states, struct UdfError *error);
  // Frees them.
  void (*destroy)(void *states);
  // Drops the last groups, or adds groups in their starting state, to leave `count`.
  UdfStatus (*resize)(void *states, size_t count, struct UdfError *error);
  // Drops the first `count` groups, and numbers the rest from zero.
  UdfStatus (*discard)(void *states, size_t count, struct UdfError *error);
  // Puts a group back in its starting state.
  UdfStatus (*reset)(void *states, size_t group, struct UdfError *error);
  // Adds each live row to its group.
  UdfFold update;
  // Optional: takes back rows that were added.
  UdfFold retract;
  // Adds each partial state to its group. The array is plain and may be moved. Its values may be malformed.
  UdfStatus (*merge)(void *states, struct ArrowArray *partials, const struct UdfGroups *groups, struct UdfError *error);
  // Gives the groups' states in the partial schema, and leaves them intact.
  UdfRead partials;
  // Gives the groups' results, and leaves their states intact.
  UdfRead finish;
  // Gives the bytes of memory in use.
  UdfStatus (*memory)(void *states, size_t *bytes, struct UdfError *error);
  // Optional: `partials` then `merge` for one group, without the array. `source` is other states of the same
  // context, or NULL for another group of these.
  UdfStatus (*combine)(void *states, size_t into, void *source, size_t from, struct UdfError *error);
  // Optional, and newer than the first header: `update` for one row.
  UdfFoldRow update_row;
  // Likewise `retract`. It counts only beside that.
  UdfFoldRow retract_row;
  // Likewise `finish`, for one group.
  UdfStatus (*finish_row)(void *states, size_t group, struct UdfResult *result, struct UdfError *error);
} UdfAggregate;

// The methods of a table function.
typedef struct UdfTable {
  size_t size;
  // Starts on the rows that the live rows of a batch yield. It must move or copy what it needs of the batch.
  UdfStatus (*open)(void *context, const struct UdfBatch *batch, void **stream, struct UdfError *error);
  // Gives 1 to `most` more rows as a plain array, or leaves `result` alone at the end. `source_rows` is set to the row
  // of the batch that yielded each, never decreasing; the stream keeps that memory until its next call.
  UdfStatus (*next)(void *stream,
                    size_t most,
                    struct ArrowArray *result,
                    const size_t **source_rows,
                    struct UdfError *error);
  // Frees a stream, finished or not. It is the only call allowed after the end or a failure.
  void (*close)(void *stream);
} UdfTable;

// Gives the result for one row's row arguments.
typedef UdfStatus (*UdfCallRow)(void *context,
                                const struct UdfValue *arguments,
                                size_t argument_count,
                                struct UdfResult *result,
                                struct UdfError *error);

// The rest of a contract. The host zeroes it and sets `size`, and the factory fills it in.
typedef struct UdfKernel {
  size_t size;
  uint64_t flags;
  // The schema of the result or of a table function's rows, such as "double" or "word:chararray,count:long".
  // Several fields are one tuple.
  const char *output;
  // The schema of an aggregate's partial state.
  const char *partial;
  // The factory's own.
  void *context;
  // Optional: frees the context.
  void (*destroy)(void *context);
  // For a scalar function: makes a plain array with a value for each row. The host takes those of rows that are not
  // live to be null.
  UdfStatus (*call)(void *context, const struct UdfBatch *batch, struct ArrowArray *result, struct UdfError *error);
  // For an aggregate.
  const struct UdfAggregate *aggregate;
  // For a table function.
  const struct UdfTable *table;
  // Optional, and newer than the first header: `call` for one row, which has no null for a strict parameter.
  UdfCallRow call_row;
} UdfKernel;

// Rejects a contract or completes it. `data` is the overload's.
typedef UdfStatus (*UdfFactory)(const void *data,
                                const struct UdfContract *contract,
                                struct UdfKernel *kernel,
                                struct UdfError *error);

// One row of a function's table.
typedef struct UdfOverload {
  size_t size;
  uint64_t flags;
  // The row parameters, then the constants, such as "chararray,int" or "any...".
  const char *signature;
  // The fixed parameters, then the variadic one. Any that are left out have no name and receive nulls.
  const struct UdfParameter *parameters;
  size_t parameter_count;
  // How many of the last parameters are constants, which the factory gets and batches leave out.
  size_t constant_count;
  // The factory.
  UdfFactory bind;
  // Optional: for a contract whose constants may have no values yet, sets `output` and `partial` where they do not
  // depend on those, and no methods. Without it, a host goes by the two schemas below.
  UdfFactory plan;
  // The library's own.
  const void *data;
  // Optional: the output schema, with open parts where it depends on the call.
  const char *output;
  // Optional: likewise, an aggregate's partial schema.
  const char *partial;
  // Optional: the name in the FuncSpec.
  const char *implementation;
  // The constructor arguments in the FuncSpec. They are only for show: the factory knows its own.
  const struct UdfArgument *supplied;
  size_t supplied_count;
  // Optional: the help text.
  const char *docs;
  // Optional: "file:line".
  const char *location;
  // Optional, and newer than the first header, as are the rest: it is deprecated, and this says what to use.
  const char *deprecated;
  // For listings: the most rows in one call of a batch function, and the most calls in flight. The kernel keeps to
  // them itself.
  size_t batch;
  size_t concurrency;
  // The fraction by which a tester lets its results differ.
  double tolerance;
} UdfOverload;

// A name and its table of overloads.
typedef struct UdfFunction {
  size_t size;
  // Neither name is empty or has a dot.
  const char *namespace_name;
  const char *name;
  UdfKind kind;
  const struct UdfOverload *overloads;
  size_t overload_count;
} UdfFunction;

// All that a library offers.
typedef struct UdfLibrary {
  size_t size;
  const struct UdfFunction *functions;
  size_t function_count;
} UdfLibrary;

// Success.
#define UDF_OK 0

// The call was refused before any row was read.
#define UDF_REFUSED 1

// One row's values were at fault. Only this becomes null in a `try_` call.
#define UDF_BAD_ROW 2

// The function has a bug. In Rust, it panicked.
#define UDF_PANICKED 3

// Any other failure, such as a limit.
#define UDF_FAILED 4

// One value for each row.
#define UDF_SCALAR 1

// One value for a group of rows.
#define UDF_AGGREGATE 2

// Any number of rows for each row.
#define UDF_TABLE 3

// An aggregate whose rows must arrive in the call's order, and whose merged states must hold the later rows.
#define UDF_ORDERED_AGGREGATE 4

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Returns the UDF_ABI_VERSION that the library was built with. A host calls nothing else if it is not its own.
UDF_EXPORT uint32_t udf_abi_version(void);

// Gives the library's functions. It may be called any number of times.
UDF_EXPORT UdfStatus udf_library(const struct UdfLibrary **library, struct UdfError *error);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* UDF_H */
