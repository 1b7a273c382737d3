/* What the library may ask of PostgreSQL. None of these raises an error. */

/* What a service caught, until the library has returned. */
static ErrorData *caught_error;

static Outcome catch_error(MemoryContext caller) {
    MemoryContextSwitchTo(caller);
    ErrorData *error = CopyErrorData();
    FlushErrorState();
    /* Bad data leaves no lock or buffer behind, so `try_` may go on from it. */
    if (ERRCODE_TO_CATEGORY(error->sqlerrcode) == ERRCODE_DATA_EXCEPTION)
        return (Outcome){CStringGetDatum(error->message), BAD_ROW};
    caught_error = error;
    return (Outcome){CStringGetDatum(error->message), FAILED};
}

#define RETURN_CAUGHT(datum)                         \
    MemoryContext caller = CurrentMemoryContext;     \
    volatile Outcome outcome = {0, VALUE};           \
    PG_TRY();                                        \
    { outcome.value = (datum); }                     \
    PG_CATCH();                                      \
    { outcome = catch_error(caller); }               \
    PG_END_TRY();                                    \
    return outcome

static bool is_interrupted(void) {
    return (QueryCancelPending || ProcDiePending) && INTERRUPTS_CAN_BE_PROCESSED();
}

static const char *zone(long *fixed_offset, bool *is_fixed) {
    if (fixed_offset)
        *is_fixed = pg_get_timezone_offset(session_timezone, fixed_offset);
    return pg_get_timezone_name(session_timezone);
}

static void *allocate(size_t bytes) {
    return AllocSizeIsValid(bytes) ? palloc_extended(bytes, MCXT_ALLOC_NO_OOM) : NULL;
}

static void drop_with(MemoryContext context, MemoryContextCallback *callback, MemoryContextCallbackFunction drop,
                      void *dropped) {
    *callback = (MemoryContextCallback){.func = drop, .arg = dropped};
    MemoryContextRegisterResetCallback(context, callback);
}

/* It is zeroed, so `drop` can tell one that was never filled. */
static Datum new_state(FunctionCallInfo call, size_t bytes, MemoryContextCallbackFunction drop) {
    MemoryContext groups;
    if (!AggCheckCallContext(call, &groups))
        elog(ERROR, "an aggregate's step was called outside an aggregate");
    char *state = MemoryContextAllocZero(groups, MAXALIGN(bytes) + (drop ? sizeof(MemoryContextCallback) : 0));
    if (drop)
        drop_with(groups, (MemoryContextCallback *)(state + MAXALIGN(bytes)), drop, state);
    return PointerGetDatum(state);
}

static Datum description_of(Oid type, int32 modifier, Description *out) {
    bool is_preferred;
    out->type = getBaseTypeAndTypmod(type, &modifier);
    out->modifier = modifier;
    out->element = get_element_type(out->type);
    get_type_category_preferred(out->type, &out->category, &is_preferred);
    out->name = format_type_be(type);
    return 0;
}

static Datum fields_of(Oid type, int32 modifier, size_t *count) {
    TupleDesc columns = lookup_rowtype_tupdesc_copy(type, modifier);
    Field *fields = palloc(columns->natts * sizeof(Field));
    *count = 0;
    for (int i = 0; i < columns->natts; i++) {
        Form_pg_attribute column = TupleDescAttr(columns, i);
        if (!column->attisdropped)
            fields[(*count)++] = (Field){NameStr(column->attname), column->atttypid, column->atttypmod};
    }
    return PointerGetDatum(fields);
}

static Datum printed(Oid type, Datum value) {
    Oid output;
    bool is_varlena;
    getTypeOutputInfo(type, &output, &is_varlena);
    return CStringGetDatum(OidOutputFunctionCall(output, value));
}

static Datum parsed(Oid type, const char *text) {
    Oid input, parameter;
    getTypeInputInfo(type, &input, &parameter);
    return OidInputFunctionCall(input, (char *)text, parameter, -1);
}

static Datum elements_of(Datum datum, Parts *out) {
    ArrayType *array = DatumGetArrayTypeP(datum);
    TypeCacheEntry *element = lookup_type_cache(ARR_ELEMTYPE(array), 0);
    Datum *values;
    bool *nulls;
    int count;
    deconstruct_array(array, element->type_id, element->typlen, element->typbyval, element->typalign, &values, &nulls,
                      &count);
    *out = (Parts){values, nulls, NULL, count, ARR_DIMS(array), ARR_NDIM(array), element->type_id, -1};
    return 0;
}

static Datum values_of(Datum datum, Parts *out) {
    HeapTupleHeader header = DatumGetHeapTupleHeader(datum);
    HeapTupleData tuple = {.t_len = HeapTupleHeaderGetDatumLength(header), .t_data = header};
    *out = (Parts){.type = HeapTupleHeaderGetTypeId(header), .modifier = HeapTupleHeaderGetTypMod(header)};
    TupleDesc columns = lookup_rowtype_tupdesc(out->type, out->modifier);
    Datum *values = palloc(columns->natts * sizeof(Datum));
    bool *nulls = palloc(columns->natts * sizeof(bool));
    Oid *types = palloc(columns->natts * sizeof(Oid));
    heap_deform_tuple(&tuple, columns, values, nulls);
    for (int i = 0; i < columns->natts; i++) {
        if (TupleDescAttr(columns, i)->attisdropped)
            continue;
        values[out->count] = values[i];
        types[out->count] = TupleDescAttr(columns, i)->atttypid;
        nulls[out->count++] = nulls[i];
    }
    ReleaseTupleDesc(columns);
    out->values = values;
    out->nulls = nulls;
    out->types = types;
    return 0;
}

static Datum array_of(const Parts *parts) {
    TypeCacheEntry *element = lookup_type_cache(parts->type, 0);
    int count = (int)parts->count, first = 1;
    return PointerGetDatum(construct_md_array((Datum *)parts->values, (bool *)parts->nulls, 1, &count, &first,
                                              parts->type, element->typlen, element->typbyval, element->typalign));
}

static Datum row_of(const Parts *parts) {
    TupleDesc columns = lookup_rowtype_tupdesc(parts->type, parts->modifier);
    Datum *values = palloc0(columns->natts * sizeof(Datum));
    bool *nulls = palloc(columns->natts * sizeof(bool));
    size_t taken = 0;
    for (int i = 0; i < columns->natts; i++) {
        nulls[i] = true;
        if (TupleDescAttr(columns, i)->attisdropped)
            continue;
        if (taken == parts->count || TupleDescAttr(columns, i)->atttypid != parts->types[taken])
            elog(ERROR, "the type %s was altered; call the function in a new transaction", format_type_be(parts->type));
        values[i] = parts->values[taken];
        nulls[i] = parts->nulls[taken++];
    }
    HeapTuple tuple = heap_form_tuple(columns, values, nulls);
    ReleaseTupleDesc(columns);
    return HeapTupleGetDatum(tuple);
}

static Outcome allocate_state(FunctionCallInfo call, size_t bytes, MemoryContextCallbackFunction drop) {
    RETURN_CAUGHT(new_state(call, bytes, drop));
}
static Outcome describe(Oid type, int32 modifier, Description *out) { RETURN_CAUGHT(description_of(type, modifier, out)); }
static Outcome fields(Oid type, int32 modifier, size_t *count) { RETURN_CAUGHT(fields_of(type, modifier, count)); }
static Outcome detoast(Datum value) { RETURN_CAUGHT(PointerGetDatum(PG_DETOAST_DATUM(value))); }
static Outcome print(Oid type, Datum value) { RETURN_CAUGHT(printed(type, value)); }
static Outcome parse(Oid type, const char *text) { RETURN_CAUGHT(parsed(type, text)); }
static Outcome check_domain(Oid type, Datum value) { RETURN_CAUGHT((domain_check(value, false, type, NULL, NULL), value)); }
static Outcome split_array(Datum array, Parts *out) { RETURN_CAUGHT(elements_of(array, out)); }
static Outcome split_row(Datum row, Parts *out) { RETURN_CAUGHT(values_of(row, out)); }
static Outcome make_array(const Parts *parts) { RETURN_CAUGHT(array_of(parts)); }
static Outcome make_row(const Parts *parts) { RETURN_CAUGHT(row_of(parts)); }

static const Services SERVICES = {is_interrupted, zone,  allocate,     allocate_state, describe,  fields,     detoast,
                                  print,          parse, check_domain, split_array,    split_row, make_array, make_row};
