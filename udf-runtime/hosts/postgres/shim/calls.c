/* What PostgreSQL calls. `udf build` defines LIBRARY_FILE before this, and lists the functions after it. */

PG_MODULE_MAGIC;

static Library library;

/* PostgreSQL opens a shim with RTLD_GLOBAL. A library that came with it would lend its symbols to the next one. */
static void load_library(void) {
    Dl_info shim;
    if (GetDatabaseEncoding() != PG_UTF8)
        ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
                errmsg("%s needs a database in UTF8, and this one is in %s", LIBRARY_FILE, GetDatabaseEncodingName()));
    if (!dladdr(&library, &shim))
        elog(ERROR, "cannot tell which folder has %s", LIBRARY_FILE);
    char *folder = pstrdup(shim.dli_fname);
    get_parent_directory(folder);
    char *path = psprintf("%s/%s", folder, LIBRARY_FILE);
    void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!handle)
        ereport(ERROR, errcode(ERRCODE_UNDEFINED_FILE), errmsg("cannot load the library: %s", dlerror()));
    const Library *(*entry)(const Services *) = (const Library *(*)(const Services *))dlsym(handle, ENTRY);
    if (!entry)
        ereport(ERROR, errcode(ERRCODE_UNDEFINED_FUNCTION),
                errmsg("%s is not the library that this shim was built with; install the extension again", path));
    library = *entry(&SERVICES);
}

static pg_noinline void raise_failure(Outcome failure) {
    ErrorData *error = caught_error;
    caught_error = NULL;
    if (error)
        ReThrowError(error);
    CHECK_FOR_INTERRUPTS();
    int code = failure.status == BAD_ROW       ? ERRCODE_DATA_EXCEPTION
               : failure.status == NO_OVERLOAD ? ERRCODE_UNDEFINED_FUNCTION
               : failure.status == REFUSED     ? ERRCODE_INVALID_PARAMETER_VALUE
               : failure.status == PANICKED    ? ERRCODE_INTERNAL_ERROR
                                               : ERRCODE_EXTERNAL_ROUTINE_EXCEPTION;
    ereport(ERROR, errcode(code), errmsg_internal("%s", failure.value ? DatumGetCString(failure.value) : "out of memory"));
}

static inline Datum result(FunctionCallInfo fcinfo, Outcome outcome) {
    if (unlikely(outcome.status != VALUE)) {
        if (outcome.status > END)
            raise_failure(outcome);
        fcinfo->isnull = true;
    }
    return outcome.value;
}

/* The site lasts as long as the query's memory, whether the query ends or fails. */
static pg_noinline void *open_site(FunctionCallInfo fcinfo, const char *function,
                                   Call (*describe_call)(FunctionCallInfo, const char *)) {
    if (!library.open)
        load_library();
    MemoryContext query = fcinfo->flinfo->fn_mcxt;
    MemoryContextCallback *callback = MemoryContextAlloc(query, sizeof(MemoryContextCallback));
    Call call = describe_call(fcinfo, function);
    void *site = DatumGetPointer(result(fcinfo, library.open(&call)));
    drop_with(query, callback, library.close, site);
    return site;
}

static inline void *site_of(FunctionCallInfo fcinfo, const char *function,
                            Call (*describe_call)(FunctionCallInfo, const char *)) {
    if (unlikely(!fcinfo->flinfo->fn_extra))
        fcinfo->flinfo->fn_extra = open_site(fcinfo, function, describe_call);
    return fcinfo->flinfo->fn_extra;
}

/* What an exported function does. One copy serves them all, so that a large library's shim compiles quickly. */
#define ROLE static pg_noinline pg_attribute_unused() Datum

ROLE scalar(FunctionCallInfo fcinfo, const char *function) {
    void *site = site_of(fcinfo, function, plain_call);
    return result(fcinfo, library.evaluate(site, fcinfo->args));
}

/* PostgreSQL's own macros for sets would forget the site after each outer row. */
typedef struct Cursor {
    void *site;
    bool is_open;
} Cursor;

static void abandon(Datum cursor) { ((Cursor *)DatumGetPointer(cursor))->is_open = false; }

ROLE table(FunctionCallInfo fcinfo, const char *function) {
    ReturnSetInfo *set = (ReturnSetInfo *)fcinfo->resultinfo;
    Cursor *cursor = fcinfo->flinfo->fn_extra;
    if (!set || !IsA(set, ReturnSetInfo))
        ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED), errmsg("%s gives rows, which cannot stand here", function));
    if (!cursor) {
        cursor = MemoryContextAllocZero(fcinfo->flinfo->fn_mcxt, sizeof(Cursor));
        cursor->site = open_site(fcinfo, function, plain_call);
        fcinfo->flinfo->fn_extra = cursor;
    }
    CHECK_FOR_INTERRUPTS();
    Outcome outcome = cursor->is_open ? library.next_row(cursor->site) : library.first_row(cursor->site, fcinfo->args);
    Datum row = result(fcinfo, outcome);
    bool has_row = outcome.status != END;
    if (has_row != cursor->is_open)
        (has_row ? RegisterExprContextCallback : UnregisterExprContextCallback)(set->econtext, abandon, PointerGetDatum(cursor));
    cursor->is_open = has_row;
    set->isDone = has_row ? ExprMultipleResult : ExprEndResult;
    return row;
}

#define STATE (PG_ARGISNULL(0) ? NULL : PG_GETARG_POINTER(0))

#define DEFINE_STEP(name)                                                           \
    ROLE name(FunctionCallInfo fcinfo, const char *function) {                      \
        void *site = site_of(fcinfo, function, aggregate_call);                     \
        return result(fcinfo, library.name(site, STATE, fcinfo->args + 1, fcinfo)); \
    }

DEFINE_STEP(step)
DEFINE_STEP(enter)
DEFINE_STEP(leave)

/* It needs no arguments, since a saved state says what call it is of. */
static inline Call merging_call(FunctionCallInfo fcinfo, const char *function) {
    return (Call){.function = function, .result = INTERNALOID, .result_modifier = -1};
}

ROLE combine(FunctionCallInfo fcinfo, const char *function) {
    void *site = site_of(fcinfo, function, merging_call);
    return result(fcinfo, library.combine(site, STATE, fcinfo->args + 1, fcinfo));
}

ROLE finish(FunctionCallInfo fcinfo, const char *function) {
    void *site = site_of(fcinfo, function, aggregate_call);
    return result(fcinfo, library.finish(site, STATE));
}

ROLE save(FunctionCallInfo fcinfo, const char *function) {
    return result(fcinfo, library.save(PG_GETARG_POINTER(0)));
}

/* A saved state only ever goes on to `combine`, which reads the bytes itself. */
ROLE load(FunctionCallInfo fcinfo, const char *function) {
    return PointerGetDatum(PG_GETARG_BYTEA_P_COPY(0));
}

#define EXPORT(symbol, role, function) \
    PG_FUNCTION_INFO_V1(symbol);       \
    Datum symbol(PG_FUNCTION_ARGS) { return role(fcinfo, function); }
