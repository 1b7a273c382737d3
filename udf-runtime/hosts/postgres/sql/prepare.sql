SET LOCAL search_path = pg_catalog, pg_temp;

DO $udf$
DECLARE
    major integer := current_setting('server_version_num')::integer / 10000;
    schema_name text;
BEGIN
    IF getdatabaseencoding() <> 'UTF8' THEN
        RAISE feature_not_supported USING MESSAGE = format(
            '%s needs a database in UTF8, and this one is in %s', @library@, getdatabaseencoding());
    END IF;
    IF major <> @major@ THEN
        RAISE feature_not_supported USING
            MESSAGE = format('%s was built for PostgreSQL %s, and this server is %s', @library@, @major@, major),
            HINT = 'Run udf build again, with --pg-config and the path of this server''s pg_config.';
    END IF;
    IF NOT @is_extension@ AND EXISTS (SELECT FROM pg_extension WHERE extname = @library@) THEN
        RAISE duplicate_object USING MESSAGE = format(
            'this database has the extension %s; use ALTER EXTENSION %1$I UPDATE, or drop it first', @library@);
    END IF;
    IF NOT @replaces@ AND EXISTS (@ours@) THEN
        RAISE duplicate_object USING MESSAGE = format('this database has the functions of %s.sql; drop them first', @library@);
    END IF;
    -- Its owner could put functions of their own in the place of the aggregates' steps.
    IF EXISTS (
        SELECT FROM pg_namespace JOIN pg_roles ON pg_roles.oid = nspowner WHERE nspname = @own_schema@ AND NOT rolsuper
    ) THEN
        RAISE insufficient_privilege USING MESSAGE = format('the schema %I must belong to a superuser', @own_schema@);
    END IF;
    FOREACH schema_name IN ARRAY @schemas@ LOOP
        IF NOT EXISTS (SELECT FROM pg_namespace WHERE nspname = schema_name) THEN
            EXECUTE format('CREATE SCHEMA %I', schema_name);
            EXECUTE format('GRANT USAGE ON SCHEMA %I TO PUBLIC', schema_name);
        ELSIF EXISTS (
            SELECT FROM pg_namespace JOIN pg_roles ON pg_roles.oid = nspowner WHERE nspname = schema_name AND NOT rolsuper
        ) THEN
            RAISE WARNING 'the owner of the schema % can add functions that calls would reach in place of these', schema_name;
        END IF;
    END LOOP;
END
$udf$;
