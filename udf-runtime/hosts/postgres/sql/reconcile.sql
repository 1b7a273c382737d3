-- Makes way for this version. A declaration that stays the same is replaced in place, so that what uses it is kept.
-- Any other is set aside, and tidy.sql makes its indexes and views again, so that they reach what new queries do.
DO $udf$
DECLARE
    old record;
    lost text[] := '{}';
    aside oid[] := '{}';
    indexes oid[] := '{}';
    views oid[] := '{}';
    statement text;
    afterwards text[];
BEGIN
    -- Whoever may call every declaration of a name may call the new ones too.
    PERFORM set_config('udf.callers', coalesce(jsonb_agg(named), '[]')::text, true) FROM (
        SELECT pronamespace AS namespace, proname AS name, array_agg(oid) AS known, ARRAY(
            SELECT grantee FROM pg_proc AS each, aclexplode(coalesce(each.proacl, acldefault('f', each.proowner)))
            WHERE each.oid = ANY (array_agg(p.oid)) GROUP BY grantee HAVING count(DISTINCT each.oid) = count(p.oid)
        ) AS callers
        FROM pg_proc AS p WHERE oid IN (@ours@) GROUP BY 1, 2 HAVING count(proacl) > 0
    ) AS named;

    FOR old IN
        WITH wanted (home, name, parameters, results, names, kind, defaults, volatility, breaks, moves) AS (VALUES
@wanted@
        ), placed AS (
            SELECT *, to_regnamespace(home)::oid AS namespace,
                to_regprocedure(format('%s.%I(%s)', home, name, parameters))::oid AS existing
            FROM wanted WHERE name IS NOT NULL
        ), named AS (
            SELECT namespace, name, max(breaks) AS breaks, bool_or(moves) AS moves FROM placed GROUP BY 1, 2
        ), compared AS (
            SELECT p.oid, p.oid::regprocedure::text AS shown, p.prokind, p.oid IN (@ours@) AS is_ours,
                p.pronamespace = to_regnamespace(quote_ident(@own_schema@)) AS is_step,
                coalesce(
                    w.kind = CASE WHEN p.proretset THEN 't' ELSE p.prokind::text END
                    AND w.results::regtype[]::oid[] =
                        CASE WHEN p.proretset THEN p.proallargtypes[p.pronargs + 1:] ELSE ARRAY[p.prorettype] END
                    AND (p.proargnames IS NULL OR w.names::text[] = p.proargnames)
                    AND w.defaults >= p.pronargdefaults
                    AND (p.provolatile <> 'i' OR w.volatility = 'i'), false) AS is_same,
                CASE WHEN w.existing IS NOT NULL THEN w.breaks WHEN n.name IS NULL THEN 'it is gone' ELSE n.breaks END AS breaks,
                coalesce(w.moves, n.moves, false) AS moves
            FROM pg_proc AS p
                LEFT JOIN placed AS w ON w.existing = p.oid
                LEFT JOIN named AS n ON (n.namespace, n.name) = (p.pronamespace, p.proname::text)
            WHERE p.oid IN (@ours@) OR w.existing IS NOT NULL
        )
        SELECT compared.*, users.* FROM compared, LATERAL (
            SELECT string_agg(DISTINCT title, ', ') AS users,
                string_agg(DISTINCT title, ', ') FILTER (WHERE i.oid IS NULL AND v.oid IS NULL) AS fixed_users,
                array_remove(array_agg(i.oid), NULL) AS indexes, array_remove(array_agg(v.oid), NULL) AS views
            FROM pg_depend AS d
                CROSS JOIN regexp_replace(pg_describe_object(classid, objid, objsubid), '^rule _RETURN on ', '') AS title
                LEFT JOIN pg_class AS i ON (classid, objid) = ('pg_class'::regclass, i.oid) AND i.relkind = 'i'
                    AND NOT i.relispartition AND NOT EXISTS (SELECT FROM pg_constraint WHERE conindid = i.oid)
                LEFT JOIN pg_rewrite AS r ON (classid, objid) = ('pg_rewrite'::regclass, r.oid) AND rulename = '_RETURN'
                LEFT JOIN pg_class AS v ON v.oid = r.ev_class AND v.relkind = 'v'
            WHERE (refclassid, refobjid, deptype) = ('pg_proc'::regclass, compared.oid, 'n') AND NOT is_step
        ) AS users
        WHERE NOT (is_ours AND is_same AND breaks IS NULL AND NOT moves)
        -- An aggregate goes before its steps.
        ORDER BY prokind, shown
    LOOP
        IF NOT old.is_ours THEN
            RAISE duplicate_function USING MESSAGE = format('%s exists already, and is not from %s', old.shown, @library@);
        ELSIF old.users IS NOT NULL AND old.breaks IS NOT NULL THEN
            lost := lost || format('%s uses %s: %s', old.users, old.shown, old.breaks);
        ELSIF old.fixed_users IS NOT NULL AND NOT old.is_same THEN
            lost := lost || format('%s uses %s, which is declared anew', old.fixed_users, old.shown);
        ELSIF old.fixed_users IS NOT NULL THEN
            RAISE WARNING 'calls of % may now reach another overload, in %', old.shown, old.fixed_users
                USING HINT = 'Values that are stored there are not computed again. Refresh or reindex them.';
        END IF;
        indexes := indexes || old.indexes;
        IF NOT old.is_same THEN
            aside := aside || old.oid;
            views := views || old.views;
        END IF;
    END LOOP;
    IF cardinality(lost) > 0 THEN
        RAISE dependent_objects_still_exist USING
            MESSAGE = format('this version of %s cannot keep all that uses it', @library@),
            DETAIL = array_to_string(lost, E'\n'),
            HINT = 'Nothing has changed. Drop those objects, try again, and then make them again.';
    END IF;

    afterwards := ARRAY(
        SELECT format('CREATE OR REPLACE VIEW %s %s AS %s', oid::regclass,
            'WITH (' || array_to_string(reloptions, ', ') || ')', pg_get_viewdef(oid))
        FROM pg_class WHERE oid = ANY (views) ORDER BY oid
    ) || ARRAY(
        SELECT format('SET LOCAL default_tablespace = %L; %s; COMMENT ON INDEX %s IS %L', coalesce(spcname, ''),
            pg_get_indexdef(i.oid), i.oid::regclass, obj_description(i.oid, 'pg_class'))
        FROM pg_class AS i LEFT JOIN pg_tablespace ON pg_tablespace.oid = reltablespace WHERE i.oid = ANY (indexes)
    );
    -- A view is no member, and an extension's script may replace only its members.
    PERFORM set_config('udf.views', ARRAY(SELECT DISTINCT unnest(views))::text, true);
    PERFORM set_config('udf.afterwards', afterwards::text, true), set_config('udf.aside', aside::text, true);
    FOR statement IN
        SELECT DISTINCT format('DROP INDEX %s', unnest(indexes)::regclass)
        UNION ALL SELECT format('ALTER ROUTINE %s RENAME TO "outdated %s"', each::regprocedure, each) FROM unnest(aside) AS each
    LOOP
        EXECUTE statement;
    END LOOP;
END
$udf$;
