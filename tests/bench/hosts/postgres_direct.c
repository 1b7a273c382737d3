/* The benchmark's scalars, as one would write them for PostgreSQL in C. */

#include "postgres.h"

#include "fmgr.h"
#include "utils/builtins.h"
#if PG_VERSION_NUM >= 160000
#include "varatt.h"
#endif

PG_MODULE_MAGIC;

PG_FUNCTION_INFO_V1(direct_add);
Datum direct_add(PG_FUNCTION_ARGS) { PG_RETURN_INT64((uint64)PG_GETARG_INT64(0) + (uint64)PG_GETARG_INT64(1)); }

PG_FUNCTION_INFO_V1(direct_capitals);
Datum direct_capitals(PG_FUNCTION_ARGS) {
    text *given = PG_GETARG_TEXT_PP(0);
    size_t length = VARSIZE_ANY_EXHDR(given);
    text *result = palloc(VARHDRSZ + length);
    const unsigned char *from = (unsigned char *)VARDATA_ANY(given);
    SET_VARSIZE(result, VARHDRSZ + length);
    for (size_t i = 0; i < length; i++)
        VARDATA(result)[i] = from[i] >= 'a' && from[i] <= 'z' ? from[i] - 32 : from[i];
    PG_RETURN_TEXT_P(result);
}
