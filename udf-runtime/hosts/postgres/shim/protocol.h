/* What the shim and the library say to each other. src/protocol.rs is the other half.
 *
 * The library never calls PostgreSQL. It calls the services, which catch PostgreSQL's errors, so that no longjmp
 * crosses a Rust frame. The shim raises an error only once the library has returned. */

#include "postgres.h"

#include <dlfcn.h>

#include "access/htup_details.h"
#include "catalog/pg_aggregate.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "executor/executor.h"
#include "fmgr.h"
#include "funcapi.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "parser/parsetree.h"
#include "pgtime.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/syscache.h"
#include "utils/typcache.h"

#if PG_VERSION_NUM < 130000 || SIZEOF_VOID_P != 8 || defined(WORDS_BIGENDIAN)
#error "this needs PostgreSQL 13 or later, on a 64-bit little-endian processor"
#endif

/* A change to anything in this file needs a new number. */
#define ENTRY "udf_postgres_1"

enum Status { VALUE, NO_VALUE, END, BAD_ROW, NO_OVERLOAD, REFUSED, FAILED, PANICKED };

/* For a failure, `value` is its message. */
typedef struct Outcome {
    Datum value;
    uint8 status;
} Outcome;

enum Source { COLUMN, PARAMETER, CONSTANT };

typedef struct Argument {
    Oid type;
    int32 modifier;
    NullableDatum constant;
    uint8 source;
} Argument;

typedef struct Call {
    const char *function;
    const Argument *arguments;
    size_t count;
    Oid result;
    int32 result_modifier;
    bool has_order;
    bool may_read_zone;
} Call;

/* A type, past any domain. */
typedef struct Description {
    Oid type;
    int32 modifier;
    Oid element;
    char category;
    const char *name;
} Description;

typedef struct Field {
    const char *name;
    Oid type;
    int32 modifier;
} Field;

/* An array's elements, or a row's fields less those that were dropped. */
typedef struct Parts {
    const Datum *values;
    const bool *nulls;
    const Oid *types; /* only for a row, whose type may be altered while PL/pgSQL keeps a site */
    size_t count;
    const int *lengths;
    size_t dimensions;
    Oid type;
    int32 modifier;
} Parts;

/* Those that give an Outcome can fail: with BAD_ROW for PostgreSQL's data exceptions, and otherwise with FAILED. */
typedef struct Services {
    bool (*is_interrupted)(void);
    const char *(*zone)(long *fixed_offset, bool *is_fixed);
    void *(*allocate)(size_t bytes);
    Outcome (*allocate_state)(FunctionCallInfo call, size_t bytes, MemoryContextCallbackFunction drop);
    Outcome (*describe)(Oid type, int32 modifier, Description *out);
    Outcome (*fields)(Oid type, int32 modifier, size_t *count);
    Outcome (*detoast)(Datum value);
    Outcome (*print)(Oid type, Datum value);
    Outcome (*parse)(Oid type, const char *text);
    Outcome (*check_domain)(Oid type, Datum value);
    Outcome (*split_array)(Datum array, Parts *out);
    Outcome (*split_row)(Datum row, Parts *out);
    Outcome (*make_array)(const Parts *parts);
    Outcome (*make_row)(const Parts *parts);
} Services;

/* A site is one place in one query where a function is called. */
typedef struct Library {
    Outcome (*open)(const Call *call);
    MemoryContextCallbackFunction close;
    Outcome (*evaluate)(void *site, const NullableDatum *arguments);
    Outcome (*first_row)(void *site, const NullableDatum *arguments);
    Outcome (*next_row)(void *site);
    Outcome (*step)(void *site, void *state, const NullableDatum *arguments, FunctionCallInfo call);
    Outcome (*enter)(void *site, void *state, const NullableDatum *arguments, FunctionCallInfo call);
    Outcome (*leave)(void *site, void *state, const NullableDatum *arguments, FunctionCallInfo call);
    Outcome (*combine)(void *site, void *state, const NullableDatum *arguments, FunctionCallInfo call);
    Outcome (*save)(void *state);
    Outcome (*finish)(void *site, void *state);
} Library;
