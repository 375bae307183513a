-- What the store holds in its tree.
CREATE ROLE staff;
CREATE ROLE ann LOGIN PASSWORD 'anns-password' IN ROLE staff;
CREATE SCHEMA shop;
CREATE SEQUENCE shop.tickets START 100 INCREMENT 5;

CREATE TABLE scalars (
    k int PRIMARY KEY, b boolean, s smallint, i integer, l bigint, n numeric, m numeric(8, 2),
    r real, d double precision, t text, v varchar(10), c char(4), day date, moment timestamp,
    span interval, clock time, instant timestamptz, raw bytea, u uuid, o oid, label name, letter "char");
INSERT INTO scalars VALUES
    (1, true, 32767, 2147483647, 9223372036854775807, 1e45 + 0.125, 123456.78, 1.5, 1e300, 'żółw 🐢',
     'varying', 'ab', '2024-02-29', '2024-02-29 12:34:56.789', '1 year 2 mons 3 days 04:05:06',
     '23:59:59.5', '2024-02-29 12:00+02', '\x00ff10', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', 4294967295,
     'first', 'x'),
    (2, false, -32768, -2147483648, -9223372036854775808, -0.00100, -0.01, '-Infinity', 'NaN', '',
     '', '', '0044-03-15 BC', '-infinity', '-1 day', '00:00', 'infinity', '',
     '00000000-0000-0000-0000-000000000000', 0, '', 'a');
INSERT INTO scalars (k) VALUES (3);

-- Each type as part of a key too, in both directions.
CREATE UNIQUE INDEX rising ON scalars
    (b, s, i, l, n, m, r, d, t, v, c, day, moment, span, clock, instant, raw, u, o, label, letter);
CREATE UNIQUE INDEX falling ON scalars
    (b DESC, s DESC, i DESC, l DESC, n DESC, m DESC, r DESC, d DESC, t DESC, v DESC, c DESC, day DESC,
     moment DESC, span DESC, clock DESC, instant DESC, raw DESC, u DESC, o DESC, label DESC, letter DESC);

CREATE TABLE arrays AS
    SELECT k, ARRAY[b, NULL] b, ARRAY[s] s, ARRAY[i, k] i, ARRAY[l] l, ARRAY[n, m] n, ARRAY[r] r,
           ARRAY[d] d, ARRAY[t, 'two words'] t, ARRAY[v] v, ARRAY[c] c, ARRAY[day] AS day,
           ARRAY[moment] moment, ARRAY[span] span, ARRAY[clock] clock, ARRAY[instant] instant,
           ARRAY[raw] raw, ARRAY[u] u
    FROM scalars;

CREATE TABLE shop.customers (id serial PRIMARY KEY, email text NOT NULL UNIQUE, retired int);
CREATE TABLE shop.orders (
    id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    customer int REFERENCES shop.customers ON DELETE CASCADE,
    price numeric CHECK (price > 0),
    doubled numeric GENERATED ALWAYS AS (price * 2) STORED,
    ticket bigint DEFAULT nextval('shop.tickets'));
CREATE INDEX by_customer ON shop.orders (customer);
CREATE VIEW shop.totals AS
    SELECT email, sum(price) AS total FROM shop.customers c JOIN shop.orders o ON o.customer = c.id
    GROUP BY email;
COMMENT ON TABLE shop.orders IS 'one for each sale';
GRANT USAGE ON SCHEMA shop TO staff;
GRANT SELECT ON shop.totals TO staff;

INSERT INTO shop.customers (email) SELECT 'c' || n || '@example.org' FROM generate_series(1, 3) n;
INSERT INTO shop.orders (customer, price) SELECT n % 3 + 1, n * (n % 3 + 1) FROM generate_series(1, 300) n;
ALTER TABLE shop.customers DROP COLUMN retired;
ALTER TABLE shop.customers ADD COLUMN level int DEFAULT 7;
CREATE TABLE notes (k text PRIMARY KEY, body text);
INSERT INTO notes VALUES ('long', repeat('0123456789', 2000)), ('short', 'old');
ANALYZE;
