-- What the testbed holds. `t` and `u` have the columns that testdata/ most often gives those names,
-- so that its queries bind here too.

CREATE TABLE t (k int PRIMARY KEY, v int, g int, a int, b int, n numeric, s text);
CREATE INDEX by_group ON t (g DESC, s);
CREATE TABLE u (
    k bigint PRIMARY KEY, x int REFERENCES t ON DELETE CASCADE, y int UNIQUE CHECK (y <> 13),
    n numeric(8, 2) DEFAULT 1.5, twice bigint GENERATED ALWAYS AS (k * 2) STORED);
CREATE TABLE kinds (
    b boolean, h smallint, r real, f float8, w varchar(8), c char(3), d date, m timestamp,
    z timestamptz, i interval, o time, y bytea, e uuid, l int[], p text[], q numeric[]);
CREATE VIEW v AS SELECT k, s, v + 1 AS a FROM t WHERE g > 0;
CREATE SEQUENCE numbers;
CREATE SCHEMA other;
CREATE ROLE reader;
GRANT SELECT ON t TO reader

INSERT INTO t
SELECT i, nullif(i % 5, 2), i % 3, i / 2, -i, i / 4.0, repeat('é', i % 4) FROM generate_series(1, 12) i;
INSERT INTO u (k, x, y) SELECT i * 2, nullif(i, 3), i FROM generate_series(1, 6) i;
INSERT INTO kinds VALUES
    (true, 1, 1.5, 1e300, 'word', 'a', '2024-02-29', '2000-01-01 12:00', '1999-12-31 23:59+02',
     '1 year 2 days 3 s', '24:00', '\x00ff', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', '{1,NULL,3}',
     '{a,"b c"}', '{1e40,-0.10}'),
    (false, -32768, 'NaN', '-Infinity', '', 'éé', '4713-01-01 BC', 'infinity', '-infinity',
     '-178000000 years', '00:00', '', '00000000-0000-0000-0000-000000000000', '{}', '{""}', '{NaN}');
INSERT INTO kinds (h) VALUES (NULL), (7)

ANALYZE
