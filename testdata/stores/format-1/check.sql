-- check.out is what PostgreSQL 15 prints for this, after make.sql and logged.sql.
SET TimeZone = 'UTC';
SELECT * FROM scalars ORDER BY k;
SELECT * FROM arrays ORDER BY k;
SELECT k, length(body), md5(body) FROM notes ORDER BY k;
SELECT * FROM shop.customers ORDER BY id;
SELECT count(*), sum(id), sum(doubled), sum(ticket) FROM shop.orders;
SELECT count(*), sum(id) FROM shop.orders WHERE customer = 2;
SELECT * FROM shop.totals ORDER BY email;
SELECT obj_description('shop.orders'::regclass, 'pg_class');

-- A key that is made today must equal the one that was stored.
CREATE TEMPORARY TABLE twin AS SELECT * FROM scalars WHERE k < 3;
UPDATE twin SET k = k + 10;
BEGIN;
DROP INDEX rising;
INSERT INTO scalars SELECT * FROM twin ON CONFLICT DO NOTHING RETURNING k;
ROLLBACK;
BEGIN;
DROP INDEX falling;
INSERT INTO scalars SELECT * FROM twin ON CONFLICT DO NOTHING RETURNING k;
ROLLBACK;
\set ON_ERROR_STOP off
INSERT INTO shop.customers VALUES (50, 'c1@example.org');
\echo :SQLSTATE
INSERT INTO shop.orders (customer, price) VALUES (99, 1);
\echo :SQLSTATE
INSERT INTO shop.orders (customer, price) VALUES (1, 0);
\echo :SQLSTATE
\set ON_ERROR_STOP on

-- A crash may make a sequence skip, but never repeat.
INSERT INTO shop.customers (email) VALUES ('c4@example.org') RETURNING id > 3, level;
INSERT INTO shop.orders (customer, price) VALUES (1, 2.5) RETURNING id > 300, doubled, ticket > 1595, ticket % 5;
DELETE FROM shop.customers WHERE id = 3;
UPDATE notes SET body = body || 'er' WHERE k = 'short' RETURNING body;
INSERT INTO notes VALUES ('unfinished', 'free') RETURNING body;
CREATE INDEX by_price ON shop.orders (price);
CREATE TABLE fresh AS SELECT count(*) FROM shop.orders WHERE price < 100;
SELECT * FROM fresh;
