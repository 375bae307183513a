// What an application does through the JDBC driver. run.sh runs it.

import static java.util.Map.entry;

import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.Date;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.sql.Time;
import java.sql.Timestamp;
import java.sql.Types;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import org.postgresql.util.PGInterval;
import org.postgresql.util.PGobject;

public final class WithJdbc {
    private interface Action {
        void run() throws SQLException;
    }

    /** The samples as Java's values. Any other type comes as its text. */
    private static final Map<String, Object> VALUES = Map.ofEntries(
        entry("bool", true),
        entry("int2", -32768),
        entry("int4", 2147483647),
        entry("int8", -9007199254740993L),
        entry("numeric", new BigDecimal("-12345678901234567890.012300")),
        entry("float4", 1.5f),
        entry("float8", -2.5e-100),
        entry("date", Date.valueOf("1999-12-31")),
        entry("time", new Time(86_398_123)),
        entry("timestamp", Timestamp.valueOf("1969-07-20 20:17:40.5")),
        entry("timestamptz", Timestamp.valueOf("2024-02-29 12:00:00.25")),
        entry("interval", new PGInterval(0, 0, 3, 4, 5, 6.5)),
        entry("bytea", new byte[] {0, -1, '\\', '\''}),
        entry("uuid", UUID.fromString("a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11")),
        entry("oid", 4294967295L));

    private final Connection connection;

    private WithJdbc(Connection connection) {
        this.connection = connection;
    }

    public static void main(String[] arguments) throws SQLException, IOException {
        // A threshold of 0 never prepares and reads text. One of -1 always does, and reads binary.
        for (int threshold : new int[] {0, -1}) {
            try (Connection connection = connect("prepareThreshold=" + threshold)) {
                new WithJdbc(connection).everyTypeComesBack();
            }
        }
        try (Connection connection = connect("")) {
            WithJdbc test = new WithJdbc(connection);
            test.execute("CREATE TABLE notes (id int PRIMARY KEY, body text)");
            test.transactionsNest();
            test.batchesSucceedOrFailAsOne();
            test.rowsAreFetchedInParts();
            test.repeatedStatementsArePrepared();
            test.aQueryTimesOut();
            test.execute("CREATE TABLE orders (id serial, note int NOT NULL REFERENCES notes ON DELETE CASCADE, "
                         + "price numeric(7, 2) DEFAULT 1, tags varchar(9)[], PRIMARY KEY (note, id))");
            test.execute("CREATE INDEX by_price ON orders (price DESC, id)");
            test.execute("CREATE VIEW prices AS SELECT price FROM orders");
            test.statementsAreDescribed();
            test.tablesAreDescribed();
            test.keysAreDescribed();
            test.theServerIsDescribed();
        }
    }

    private static Connection connect(String options) throws SQLException {
        String url = String.format("jdbc:postgresql://%s:%s/%s?%s", System.getenv("PGHOST"),
                                   System.getenv("PGPORT"), System.getenv("PGDATABASE"), options);
        return DriverManager.getConnection(url, System.getenv("PGUSER"), System.getenv("PGPASSWORD"));
    }

    private static void expect(Object expected, Object found) {
        if (!Objects.deepEquals(expected, found))
            throw new AssertionError("expected, found: " + Arrays.deepToString(new Object[] {expected, found}));
    }

    private static SQLException expectError(String sqlstate, Action action) {
        try {
            action.run();
        } catch (SQLException error) {
            if (!sqlstate.equals(error.getSQLState()))
                throw new AssertionError("expected " + sqlstate, error);
            return error;
        }
        throw new AssertionError("expected " + sqlstate);
    }

    /** The named columns between spaces, and the rows between semicolons. */
    private static String show(ResultSet rows, String... columns) throws SQLException {
        List<String> lines = new ArrayList<>();
        try (rows) {
            while (rows.next()) {
                List<String> cells = new ArrayList<>();
                for (String column : columns)
                    cells.add(rows.getString(column));
                lines.add(String.join(" ", cells));
            }
        }
        return String.join("; ", lines);
    }

    private void execute(String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    private String ask(String value, String rest) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            return show(statement.executeQuery("SELECT " + value + " AS v " + rest), "v");
        }
    }

    private void add(int id) throws SQLException {
        try (PreparedStatement insert = connection.prepareStatement("INSERT INTO notes VALUES (?, ?)")) {
            insert.setInt(1, id);
            insert.setString(2, "note " + id);
            expect(1, insert.executeUpdate());
        }
    }

    /** The driver wraps the text of a type that it does not know, and widens a lone smallint. */
    private static Object plain(Object value) {
        if (value instanceof Short number)
            return number.intValue();
        return value != null && value.getClass() == PGobject.class ? value.toString() : value;
    }

    private void everyTypeComesBack() throws SQLException, IOException {
        for (String line : Files.readAllLines(Path.of("types.txt"))) {
            String[] sample = line.split("\\|");
            if (!line.startsWith("#"))
                typeComesBack(sample[0], sample[1], sample[2]);
        }
    }

    private void typeComesBack(String name, String text, String stored) throws SQLException {
        Object value = VALUES.getOrDefault(name, text);
        String query = String.format("SELECT v, ARRAY[v, NULL] FROM (SELECT ?::%s AS v) s", name);
        if (stored.equals("alone")) {
            execute(String.format("CREATE TABLE of_%s (v %<s)", name));
            query = "INSERT INTO of_" + name + " VALUES (?) RETURNING v";
        } else if (stored.equals("both")) {
            execute(String.format("CREATE TABLE of_%s (v \"%<s\", a \"%<s\"[])", name));
            query = "INSERT INTO of_" + name + " VALUES (?, ?) RETURNING v, a";
        }
        try (PreparedStatement statement = connection.prepareStatement(query)) {
            if (value instanceof String)
                statement.setObject(1, value, Types.OTHER);
            else
                statement.setObject(1, value);
            if (stored.equals("both"))
                statement.setArray(2, connection.createArrayOf(name, new String[] {text, null}));
            ResultSet rows = statement.executeQuery();
            expect(true, rows.next());
            expect(name, rows.getMetaData().getColumnTypeName(1));
            expect(value, plain(rows.getObject(1)));
            if (!stored.equals("alone")) {
                Object[] elements = (Object[]) rows.getArray(2).getArray();
                expect(new Object[] {value, null}, Arrays.stream(elements).map(WithJdbc::plain).toArray());
            }
        }
        execute("DROP TABLE IF EXISTS of_" + name);
    }

    private void transactionsNest() throws SQLException {
        connection.setAutoCommit(false);
        connection.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
        expect(Connection.TRANSACTION_SERIALIZABLE, connection.getTransactionIsolation());
        add(1);
        Savepoint before = connection.setSavepoint();
        add(2);
        expectError("23505", () -> add(1));
        expectError("25P02", () -> add(3));
        connection.rollback(before);
        add(4);
        connection.releaseSavepoint(before);
        connection.commit();
        add(5);
        connection.rollback();
        connection.setReadOnly(true);
        expectError("25006", () -> add(6));
        connection.rollback();
        connection.setReadOnly(false);
        connection.setAutoCommit(true);
        expect("1; 4", ask("id", "FROM notes ORDER BY id"));
    }

    private void batchesSucceedOrFailAsOne() throws SQLException {
        try (PreparedStatement insert = connection.prepareStatement("INSERT INTO notes VALUES (?)")) {
            for (int id = 100; id < 400; id++) {
                insert.setInt(1, id);
                insert.addBatch();
            }
            expect(300, Arrays.stream(insert.executeBatch()).sum());
            for (int id : new int[] {400, 1, 401}) {
                insert.setInt(1, id);
                insert.addBatch();
            }
            expect(true, expectError("23505", insert::executeBatch) instanceof BatchUpdateException);
        }
        expect("302", ask("count(*)", "FROM notes"));
    }

    /** The driver would run out of memory if it were sent all the rows of the second query. */
    private void rowsAreFetchedInParts() throws SQLException {
        connection.setAutoCommit(false);
        try (Statement statement = connection.createStatement()) {
            statement.setFetchSize(7);
            ResultSet rows = statement.executeQuery("SELECT id FROM notes WHERE id >= 100 ORDER BY id");
            for (int id = 100; id < 400; id++) {
                expect(true, rows.next());
                expect(id, rows.getInt(1));
                if (id % 100 == 0)
                    add(id + 1000);
            }
            expect(false, rows.next());
            rows = statement.executeQuery("SELECT generate_series(1, 1e12::int8)");
            for (long number = 1; number < 20; number++) {
                expect(true, rows.next());
                expect(number, rows.getLong(1));
            }
        }
        connection.rollback();
        connection.setAutoCommit(true);
    }

    /** The fifth run prepares it on the server, and the driver does so anew when its columns change. */
    private void repeatedStatementsArePrepared() throws SQLException {
        try (PreparedStatement select = connection.prepareStatement("SELECT * FROM notes WHERE id = ?")) {
            for (int run = 1; run < 8; run++) {
                select.setInt(1, 100 + run);
                expect((100 + run) + " null", show(select.executeQuery(), "id", "body"));
                expect(run < 5 ? "0" : "1", ask("count(*)", "FROM pg_prepared_statements WHERE statement = "
                                                            + "'SELECT * FROM notes WHERE id = $1'"));
            }
            execute("ALTER TABLE notes ADD COLUMN stars int DEFAULT 3");
            expect("107 3", show(select.executeQuery(), "id", "stars"));
        }
    }

    private void aQueryTimesOut() throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.setQueryTimeout(1);
            expectError("57014", () -> statement.execute("SELECT count(*) FROM (SELECT generate_series(1, 1e12::int8)) s"));
        }
        expect(true, connection.isValid(10));
    }

    private void statementsAreDescribed() throws SQLException {
        try (PreparedStatement insert = connection.prepareStatement("INSERT INTO orders (note) VALUES (?)",
                                                                    Statement.RETURN_GENERATED_KEYS)) {
            expect("int4", insert.getParameterMetaData().getParameterTypeName(1));
            insert.setInt(1, 4);
            insert.executeUpdate();
            expect("1 4 1.00", show(insert.getGeneratedKeys(), "id", "note", "price"));
        }
        try (PreparedStatement select = connection.prepareStatement("SELECT id, price AS p FROM orders")) {
            ResultSetMetaData columns = select.getMetaData();
            expect(List.of("p", "numeric", 7, 2), List.of(columns.getColumnLabel(2), columns.getColumnTypeName(2),
                                                          columns.getPrecision(2), columns.getScale(2)));
            expect("orders", columns.getTableName(2));
            expect(true, columns.isAutoIncrement(1));
            expect(ResultSetMetaData.columnNoNulls, columns.isNullable(1));
        }
    }

    private void tablesAreDescribed() throws SQLException {
        DatabaseMetaData database = connection.getMetaData();
        expect("public", show(database.getSchemas(null, "pub%"), "TABLE_SCHEM"));
        expect("notes TABLE; orders TABLE; prices VIEW",
               show(database.getTables(null, "public", "%", new String[] {"TABLE", "VIEW"}), "TABLE_NAME", "TABLE_TYPE"));
        expect("id serial 10 NO YES; note int4 10 NO NO; price numeric 7 YES NO; tags _varchar 9 YES NO",
               show(database.getColumns(null, "public", "orders", "%"), "COLUMN_NAME", "TYPE_NAME", "COLUMN_SIZE",
                    "IS_NULLABLE", "IS_AUTOINCREMENT"));
        expect("1", show(database.getColumns(null, null, "orders", "price"), "COLUMN_DEF"));
        execute("REVOKE ALL ON orders FROM CURRENT_USER; GRANT SELECT ON orders TO PUBLIC");
        expect("PUBLIC SELECT", show(database.getTablePrivileges(null, "public", "orders"), "GRANTEE", "PRIVILEGE"));
    }

    private void keysAreDescribed() throws SQLException {
        DatabaseMetaData database = connection.getMetaData();
        expect("note 1 orders_pkey; id 2 orders_pkey",
               show(database.getPrimaryKeys(null, "public", "orders"), "COLUMN_NAME", "KEY_SEQ", "PK_NAME"));
        expect("orders_pkey note A; orders_pkey id A; by_price price D; by_price id A",
               show(database.getIndexInfo(null, "public", "orders", false, false), "INDEX_NAME", "COLUMN_NAME", "ASC_OR_DESC"));
        String[] columns = {"FKTABLE_NAME", "FKCOLUMN_NAME", "PKTABLE_NAME", "PKCOLUMN_NAME", "DELETE_RULE"};
        String key = "orders note notes id " + DatabaseMetaData.importedKeyCascade;
        expect(key, show(database.getImportedKeys(null, "public", "orders"), columns));
        expect(key, show(database.getExportedKeys(null, "public", "notes"), columns));
        expect("id", show(database.getBestRowIdentifier(null, "public", "notes", 0, false), "COLUMN_NAME"));
    }

    private void theServerIsDescribed() throws SQLException {
        DatabaseMetaData database = connection.getMetaData();
        expect(15, database.getDatabaseMajorVersion());
        expect(63, database.getMaxTableNameLength());
        expect("public", connection.getSchema());
        expect(true, show(database.getCatalogs(), "TABLE_CAT").contains(connection.getCatalog()));
        expect(true, show(database.getTypeInfo(), "TYPE_NAME", "DATA_TYPE").contains("; int8 " + Types.BIGINT + ";"));
        expect(true, Arrays.asList(database.getSQLKeywords().split(",")).contains("ilike"));
        expect("", show(database.getFunctions(null, "public", "%"), "FUNCTION_NAME"));
        expect("", show(database.getProcedures(null, "public", "%"), "PROCEDURE_NAME"));
        expect("", show(database.getUDTs(null, "public", "nothing", null), "TYPE_NAME"));
    }
}
