// What an application does through node-postgres. run.sh runs it.
"use strict";

const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const pg = require("pg");

const samples = fs.readFileSync(path.join(__dirname, "types.txt"), "utf8").split("\n")
    .filter((line) => line && !line.startsWith("#")).map((line) => line.split("|"));

// The samples as JavaScript's values. Any other type comes as its text.
const values = {
    bool: true,
    int2: -32768,
    int4: 2147483647,
    float4: 1.5,
    float8: -2.5e-100,
    date: new Date("1999-12-31T00:00:00Z"),
    timestamp: new Date("1969-07-20T20:17:40.5Z"),
    timestamptz: new Date("2024-02-29T12:00:00.25Z"),
    interval: pg.types.getTypeParser(pg.types.builtins.INTERVAL)("3 days 04:05:06.5"),
    bytea: Buffer.from("00ff5c27", "hex"),
    oid: 4294967295,
};

// The driver leaves these arrays as text, and rounds the elements of a numeric[].
const arrays = {
    numeric: [Number("-12345678901234567890.0123"), null],
    name: '{"a name",NULL}',
    char: "{r,NULL}",
    xid: "{42,NULL}",
    regtype: "{integer,NULL}",
    regclass: "{pg_class,NULL}",
    regnamespace: "{pg_catalog,NULL}",
    regrole: "{-,NULL}",
};

async function rows(client, text, parameters) {
    return (await client.query({text, values: parameters, rowMode: "array"})).rows;
}

async function everyTypeComesBack(client) {
    for (const [name, text, stored] of samples) {
        const value = values[name] ?? text;
        const array = arrays[name] ?? [value, null];
        if (stored === "neither") {
            const query = `SELECT v, ARRAY[v, NULL] FROM (SELECT $1::${name} AS v) s`;
            assert.deepEqual(await rows(client, query, [text]), [[value, array]]);
        } else if (stored === "alone") {
            await client.query(`CREATE TABLE of_${name} (v ${name})`);
            await client.query(`INSERT INTO of_${name} VALUES ($1)`, [value]);
            assert.deepEqual(await rows(client, `TABLE of_${name}`), [[value]]);
        } else {
            await client.query(`CREATE TABLE of_${name} (v "${name}", a "${name}"[])`);
            await client.query(`INSERT INTO of_${name} VALUES ($1, $2)`, [value, [value, null]]);
            assert.deepEqual(await rows(client, `TABLE of_${name}`), [[value, array]]);
        }
    }
}

// The driver takes a binary value for UTF-8 on its way, so only text and bytes below 128 survive.
async function binaryResultsComeBack(client) {
    const text = "SELECT $1::int2 AS a, $1::int4 AS b, $1::int8 AS c, $1::oid AS d, 2::float4 AS e, " +
        "2::float8 AS f, true AS g, 'é'::text AS h, ARRAY[$1::int4, 8] AS i";
    const result = await client.query({text, values: [7], binary: true});
    assert.deepEqual(Object.values(result.rows[0]), [7, 7, "7", 7, 2, 2, true, "é", [7, 8]]);
}

async function transactionsNest(client) {
    const add = (id) => client.query({name: "add", text: "INSERT INTO notes VALUES ($1)", values: [id]});
    await client.query("CREATE TABLE notes (id int PRIMARY KEY)");
    await client.query("BEGIN");
    assert.equal((await add(1)).rowCount, 1);
    await client.query("SAVEPOINT before");
    await add(2);
    await assert.rejects(add(1), {code: "23505", severity: "ERROR"});
    await assert.rejects(add(3), {code: "25P02"});
    await client.query("ROLLBACK TO before");
    await add(4);
    await client.query("COMMIT");
    await client.query("BEGIN");
    await add(5);
    await client.query("ROLLBACK");
    assert.deepEqual(await rows(client, "SELECT id FROM notes ORDER BY id"), [[1], [4]]);
}

async function oneTextHasManyResults(client) {
    const results = await client.query("SELECT 1 AS a; UPDATE notes SET id = -id; SELECT 2 WHERE false");
    assert.deepEqual(results.map((result) => [result.command, result.rowCount, result.rows]),
                     [["SELECT", 1, [{a: 1}]], ["UPDATE", 2, []], ["SELECT", 0, []]]);
}

async function aPoolServesMany() {
    const pool = new pg.Pool({max: 4});
    const numbers = [...Array(20).keys()];
    const doubled = await Promise.all(numbers.map((n) => rows(pool, "SELECT $1::int * 2", [n])));
    assert.deepEqual(doubled.flat(2), numbers.map((n) => n * 2));
    await pool.end();
}

async function main() {
    const client = new pg.Client({options: "-c TimeZone=UTC"});
    await client.connect();
    await everyTypeComesBack(client);
    await binaryResultsComeBack(client);
    await transactionsNest(client);
    await oneTextHasManyResults(client);
    await aPoolServesMany();
    await client.end();
}

// Node.js also exits when a promise can never be settled.
process.exitCode = 1;
main().then(() => { process.exitCode = 0; });
