-- What a person does in psql. run.sh compares the output with with_psql.out, which is PostgreSQL 15's.
\set VERBOSITY sqlstate
CREATE ROLE clerk CREATEDB;
GRANT ALL ON SCHEMA public TO clerk;
SET ROLE clerk;
CREATE DATABASE shop;
CREATE TABLE notes (id serial PRIMARY KEY, body varchar(20) NOT NULL UNIQUE, stars int DEFAULT 3 CHECK (stars > 0));
CREATE TABLE tags (note int REFERENCES notes ON DELETE CASCADE, words text[]);
CREATE INDEX ON tags (note DESC);
\l shop
\du clerk
\dt
\di
\d notes
\d tags

-- Parameters, transactions and errors.
\set body 'it''s'
PREPARE add (text) AS INSERT INTO notes (body) VALUES ($1) RETURNING id;
\set ON_ERROR_ROLLBACK on
BEGIN;
EXECUTE add (:'body');
EXECUTE add (:'body');
SAVEPOINT before;
EXECUTE add ('undone');
ROLLBACK TO before;
COMMIT;
BEGIN;
DELETE FROM notes;
ROLLBACK;
COPY notes (id, body) FROM STDIN WITH (FORMAT csv);
7,"a, b"
\.
SELECT * FROM notes ORDER BY id;
SELECT id, body, stars / 2.0 AS half FROM notes \gdesc
\copy (SELECT body FROM notes ORDER BY id) TO STDOUT WITH (FORMAT csv, HEADER)

-- Every type and its array.
CREATE TABLE samples (name text, text text, stored text);
\copy samples FROM 'types.txt' WITH (FORMAT csv, DELIMITER '|', QUOTE '`', HEADER)
\set QUIET on
\pset format unaligned
\pset tuples_only on
SELECT CASE WHEN stored <> 'neither' THEN format('CREATE TABLE of_%s AS %s', name, value) END,
       format('SELECT pg_typeof(v), v%s FROM %s', CASE WHEN stored <> 'alone' THEN ', ARRAY[v, NULL]' END,
              CASE stored WHEN 'neither' THEN format('(%s) s', value) ELSE 'of_' || name END)
  FROM samples, format('SELECT %L::%I AS v', text, name) value ORDER BY name \gexec
