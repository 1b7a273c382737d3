-- Makes way for this version. A declaration that stays the same is replaced in place, so that what uses it is kept.
SET LOCAL udf.shim = @shim@;

DO $udf$
DECLARE
    old record;
    users text;
    lost text[] := '{}';
    rebuilt oid[] := '{}';
BEGIN
    FOR old IN
        WITH wanted (home, name, parameters, results, names, kind, defaults, volatility, breaks, moves) AS (VALUES
@wanted@
        ), placed AS (
            SELECT *, to_regnamespace(home)::oid AS namespace,
                to_regprocedure(format('%s.%I(%s)', home, name, parameters))::oid AS existing
            FROM wanted WHERE name IS NOT NULL
        ), named AS (
            SELECT namespace, name, max(breaks) AS breaks, bool_or(moves) AS moves, max(defaults) AS defaults
            FROM placed GROUP BY 1, 2
        ), steps AS (
            SELECT oid FROM pg_proc WHERE probin ~ @shim_pattern@ AND prosrc LIKE 'udf\_%'
        ), ours AS (
            SELECT oid FROM steps UNION SELECT aggfnoid FROM pg_aggregate WHERE aggtransfn IN (TABLE steps)
        )
        SELECT p.oid, p.oid::regprocedure::text AS shown, p.prokind, p.proacl, p.oid IN (TABLE ours) AS is_ours,
            p.pronamespace = to_regnamespace(quote_ident(@own_schema@)) AS is_step,
            coalesce(
                w.kind = CASE WHEN p.proretset THEN 't' ELSE p.prokind::text END
                AND w.results::regtype[]::oid[] =
                    CASE WHEN p.proretset THEN p.proallargtypes[p.pronargs + 1:] ELSE ARRAY[p.prorettype] END
                AND (p.proargnames IS NULL OR w.names::text[] = p.proargnames)
                AND w.defaults >= p.pronargdefaults
                AND (p.provolatile <> 'i' OR w.volatility = 'i'), false) AS is_same,
            CASE
                WHEN w.existing IS NOT NULL THEN w.breaks
                WHEN n.name IS NULL THEN 'it is gone'
                ELSE coalesce(n.breaks, CASE WHEN n.defaults > 0 THEN 'it is now declared with defaults' END)
            END AS breaks,
            coalesce(w.moves, n.moves) AS moves, w.existing IS NOT NULL AS is_wanted
        FROM pg_proc AS p
            LEFT JOIN placed AS w ON w.existing = p.oid
            LEFT JOIN named AS n ON (n.namespace, n.name) = (p.pronamespace, p.proname::text)
        WHERE p.oid IN (TABLE ours) OR w.existing IS NOT NULL
        -- An aggregate goes before its steps.
        ORDER BY p.prokind, shown
    LOOP
        IF NOT old.is_ours THEN
            RAISE duplicate_function USING MESSAGE = format('%s exists already, and is not from %s', old.shown, @library@);
        END IF;
        CONTINUE WHEN old.is_same AND old.breaks IS NULL AND NOT old.moves;
        SELECT string_agg(DISTINCT regexp_replace(pg_describe_object(classid, objid, objsubid), '^rule _RETURN on ', ''), ', ')
        INTO users FROM pg_depend WHERE (refclassid, refobjid, deptype) = ('pg_proc'::regclass, old.oid, 'n');

        IF users IS NULL THEN
            CONTINUE WHEN old.is_same;
            IF old.proacl IS NOT NULL THEN
                RAISE WARNING '% is declared anew or is gone, so its privileges are lost: %', old.shown, old.proacl;
            END IF;
            EXECUTE format('DROP ROUTINE %s', old.shown);
        ELSIF NOT old.is_step AND (old.breaks IS NOT NULL OR old.is_wanted AND NOT old.is_same) THEN
            lost := lost || format('%s uses %s: %s', users, old.shown, coalesce(old.breaks, 'its declaration has changed'));
        ELSE
            -- One that is no longer declared still works for the calls that were resolved to it.
            UPDATE pg_proc SET probin = current_setting('udf.shim') WHERE oid = old.oid AND probin IS NOT NULL;
            IF old.moves THEN
                RAISE WARNING 'calls of % may now reach another overload, in %', old.shown, users
                    USING HINT = 'Indexes are rebuilt. Values that are stored are not computed again.';
                rebuilt := rebuilt || ARRAY(
                    SELECT objid FROM pg_depend JOIN pg_class ON (classid, objid) = ('pg_class'::regclass, pg_class.oid)
                    WHERE (refclassid, refobjid) = ('pg_proc'::regclass, old.oid) AND relkind = 'i');
            END IF;
        END IF;
    END LOOP;
    IF cardinality(lost) > 0 THEN
        RAISE dependent_objects_still_exist USING
            MESSAGE = format('this version of %s cannot keep all that uses it', @library@),
            DETAIL = array_to_string(lost, E'\n'),
            HINT = 'Nothing has changed. Drop those objects, try again, and then make them again.';
    END IF;
    PERFORM set_config('udf.rebuilt', rebuilt::text, true);
END
$udf$;
