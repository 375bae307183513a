-- Each paragraph runs in a session of its own on the testbed. Its plans, frames and rows are seeds.

SELECT * FROM kinds ORDER BY m DESC, l

SELECT * FROM t WHERE k IN (2, 7, 11) ORDER BY k DESC

SELECT * FROM t WHERE g = 1 AND s > '' ORDER BY s LIMIT 3 OFFSET 1

SELECT g, count(*), sum(n), avg(v), min(s), stddev(a) FILTER (WHERE v > 1) FROM t GROUP BY g

SELECT k, string_agg(s, ',' ORDER BY b), array_agg(DISTINCT v), var_pop(n) FROM t GROUP BY k

SELECT bool_and(b), max(d), avg(i), sum(r), corr(f, h), bit_or(h), min(q) FROM kinds

SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY v), mode() WITHIN GROUP (ORDER BY s) FROM t

SELECT g, v, grouping(g, v), count(*) FROM t GROUP BY ROLLUP (g, v)

SELECT DISTINCT ON (g) g, s FROM t ORDER BY g, s

SELECT t.s, u.n FROM t FULL JOIN u ON t.v = u.y AND t.n < u.n

SELECT t.s, u.y FROM t JOIN u USING (k) ORDER BY k

SELECT u.k, t.n FROM u LEFT JOIN t ON t.k = u.x WHERE u.k = 4

SELECT u.k, t.n FROM u JOIN t ON t.g = u.x WHERE u.k = 2

SELECT k FROM t WHERE v NOT IN (SELECT y FROM u) OR EXISTS (SELECT FROM u WHERE x = t.a)

SELECT k, (SELECT y FROM u WHERE x < t.v ORDER BY y + t.a LIMIT t.g % 2) FROM t

SELECT k FROM t WHERE v > ALL (SELECT y / 3 FROM u) AND n < (SELECT max(n) FROM u)

SELECT k, z FROM t LEFT JOIN LATERAL (SELECT y * t.v AS z FROM u OFFSET t.a) l ON z > 2

SELECT k FROM t ORDER BY g FETCH FIRST (SELECT min(y) FROM u) ROWS WITH TIES

SELECT v FROM t INTERSECT ALL SELECT y FROM u EXCEPT SELECT h FROM kinds

SELECT s FROM t UNION ALL SELECT w FROM kinds UNION ALL VALUES ('x'), (NULL)

SELECT rank() OVER w, lag(s, 2, 'x') OVER w, ntile(3) OVER w, nth_value(n, 2) OVER w
FROM t WINDOW w AS (PARTITION BY g ORDER BY v)

SELECT sum(n) OVER (ORDER BY a RANGE BETWEEN 1 PRECEDING AND 2 FOLLOWING EXCLUDE TIES),
    max(s) OVER (ORDER BY a GROUPS 1 PRECEDING), count(*) OVER (ORDER BY a ROWS 2 PRECEDING) FROM t

SELECT count(*) OVER (ORDER BY m RANGE '1 day' PRECEDING) FROM kinds

SELECT generate_series(1, h, 3), unnest(p), regexp_split_to_table(w, 'o') FROM kinds

WITH RECURSIVE r (i) AS (SELECT 1 UNION SELECT k FROM r JOIN t ON a = i) SELECT * FROM r

WITH w AS MATERIALIZED (SELECT g, s FROM t) SELECT count(*) FROM w, w x WHERE w.g < x.g

SELECT CASE WHEN v IN (1, 3) THEN upper(s) ELSE lpad(s, a, '日本') END, coalesce(v, b) / 2,
    round(n ^ 2, 1), s LIKE '_é%', s ~ '^(é)+$', substr(s, 2), n::varchar(3), format('%5s', s) FROM t

SELECT to_char(m, 'YYYY Mon'), date_trunc('month', z), extract(dow FROM d), i / 2, o + i, l[2:3],
    array_position(p, w::text), 1 = ANY (l), encode(y, 'base64'), e::text, c || w, reverse(w) FROM kinds

SET TimeZone = 'Asia/Tokyo'; SET DateStyle = German; SELECT z::text, now()::date FROM kinds

SET distsql_exchange = broadcast; SELECT t.k FROM t JOIN u ON v = y

SET distsql_exchange = in_place; SELECT t.k FROM t JOIN u ON t.k = y

SET distsql_index_join = owner; SELECT n FROM t WHERE g = 1

SET distsql_exchange = skew; SELECT t.k FROM t JOIN u ON g = y

SET memory_budget = 1; SELECT s, count(DISTINCT y) FROM t JOIN u ON v = y GROUP BY s ORDER BY 2

EXPLAIN ANALYZE SELECT g, sum(v) FROM t GROUP BY g

BEGIN; INSERT INTO u (k, x, y) SELECT k + 20, k, k + 20 FROM t RETURNING twice; ROLLBACK

BEGIN; INSERT INTO t (k, s) VALUES (1, 'x') ON CONFLICT (k) DO UPDATE SET s = excluded.s WHERE t.g > 0;
ROLLBACK

BEGIN; INSERT INTO u (k, y) VALUES (1, 1) ON CONFLICT DO NOTHING; INSERT INTO kinds (h) VALUES (1);
ROLLBACK

BEGIN; UPDATE t SET g = y FROM u WHERE x = t.k; DELETE FROM t WHERE k = 2; ROLLBACK

BEGIN; CREATE INDEX ON u (n); ROLLBACK
