DO $udf$
DECLARE
    shown text;
    statement text;
    added record;
BEGIN
    FOR shown IN SELECT unnest(current_setting('udf.views')::oid[])::regclass WHERE @is_extension@ LOOP
        EXECUTE format('ALTER EXTENSION %I ADD VIEW %s', @library@, shown);
    END LOOP;
    FOREACH statement IN ARRAY current_setting('udf.afterwards')::text[] LOOP
        BEGIN
            EXECUTE statement;
        EXCEPTION WHEN syntax_error_or_access_rule_violation OR data_exception OR integrity_constraint_violation THEN
            RAISE dependent_objects_still_exist USING
                MESSAGE = format('this version of %s cannot keep all that uses it: %s', @library@, SQLERRM),
                DETAIL = statement, HINT = 'Nothing has changed. Drop that object, try again, and then make it again.';
        END;
    END LOOP;
    FOR shown IN SELECT unnest(current_setting('udf.views')::oid[])::regclass WHERE @is_extension@ LOOP
        EXECUTE format('ALTER EXTENSION %I DROP VIEW %s', @library@, shown);
    END LOOP;
    FOR shown IN SELECT unnest(current_setting('udf.aside')::oid[])::regprocedure LOOP
        EXECUTE format('DROP ROUTINE %s', shown);
    END LOOP;

    FOR added IN
        SELECT p.oid, callers
        FROM jsonb_to_recordset(current_setting('udf.callers')::jsonb) AS named (namespace oid, name text, known oid[], callers oid[])
            JOIN pg_proc AS p ON (pronamespace, proname::text) = (namespace, name) AND p.oid <> ALL (known)
        WHERE p.oid IN (@ours@) AND 0 <> ALL (callers)
    LOOP
        EXECUTE format('REVOKE ALL ON ROUTINE %s FROM PUBLIC', added.oid::regprocedure);
        FOR shown IN SELECT unnest(added.callers)::regrole LOOP
            EXECUTE format('GRANT EXECUTE ON ROUTINE %s TO %s', added.oid::regprocedure, shown);
        END LOOP;
        -- Or pg_dump would take these privileges for the extension's own, and leave them out.
        DELETE FROM pg_init_privs WHERE (classoid, objoid) = ('pg_proc'::regclass, added.oid);
    END LOOP;

    -- The newest first, since a type may hold older ones.
    FOR shown IN
        SELECT oid::regtype FROM pg_type
        WHERE typnamespace = to_regnamespace(quote_ident(@own_schema@)) AND typtype IN ('c', 'e')
            AND typname ~ '_[0-9a-f]{8}$' AND oid <> ALL (@types@::regtype[]::oid[])
        ORDER BY oid DESC
    LOOP
        BEGIN
            EXECUTE format('DROP TYPE %s', shown);
        EXCEPTION WHEN dependent_objects_still_exist THEN
            RAISE WARNING 'the type % is in use, and no function gives it any more', shown;
            -- Outside the extension, it is dumped with what uses it.
            IF EXISTS (SELECT FROM pg_depend WHERE (classid, objid, deptype) = ('pg_type'::regclass, shown::regtype, 'e')) THEN
                EXECUTE format('ALTER EXTENSION %I DROP TYPE %s', @library@, shown);
            END IF;
        END;
    END LOOP;
END
$udf$;
