DO $udf$
DECLARE
    shown text;
BEGIN
    FOR shown IN SELECT DISTINCT unnest(current_setting('udf.rebuilt')::oid[])::regclass LOOP
        EXECUTE format('REINDEX INDEX %s', shown);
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
            -- A column has it. Outside the extension, it is dumped with that table.
            IF EXISTS (SELECT FROM pg_depend WHERE (classid, objid, deptype) = ('pg_type'::regclass, shown::regtype, 'e')) THEN
                EXECUTE format('ALTER EXTENSION %I DROP TYPE %s', @library@, shown);
            END IF;
        END;
    END LOOP;
END
$udf$;
